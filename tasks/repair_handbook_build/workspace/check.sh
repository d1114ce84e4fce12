#!/bin/bash
make clean && make && grep -q 'Claim expenses' build/handbook.txt && echo ok
