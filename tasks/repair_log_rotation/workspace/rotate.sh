#!/bin/bash
set -e
dir=$1
keep=$2

for log in $(ls $dir/*.log); do
    for n in $(seq 1 $((keep - 1))); do
        if [ -f "$log.$n.gz" ]; then
            mv "$log.$n.gz" "$log.$((n + 1)).gz"
        fi
    done
    mv "$log" "$log.1"
    gzip -f "$log.1"
    touch "$log"
done
