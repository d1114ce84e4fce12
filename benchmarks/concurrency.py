"""Runs at the default concurrency and at the best fixed one, against five kinds of server.

python -m benchmarks.concurrency [SERVER ...]
"""

import argparse
from dataclasses import replace

from benchmarks import installs
from benchmarks.measuring import described, load, machine
from benchmarks.workload import Work, run_ours

SERVERS = {
    "unlimited": Work(tasks=300, latency=1, concurrency=256),
    "rpm": Work(tasks=75, latency=1, rpm=1200, concurrency=225),
    "sixteen": Work(tasks=32, latency=0.5, slots=16, concurrency=16),
    "one-slot": Work(tasks=16, latency=0.05, slots=1, queues=True, concurrency=2),
    "one-slot-429": Work(tasks=16, latency=0.05, slots=1, concurrency=1),
    "shell": Work(tasks=167, shell=True, latency=0.1, concurrency=32),
}
"""Each with the fixed concurrency that suits it. The last is limited by this machine."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("servers", nargs="*", metavar="SERVER", help=", ".join(SERVERS))
    installs.add_arguments(parser)
    args = parser.parse_args()
    if unknown := [name for name in args.servers if name not in SERVERS]:
        parser.error(f"there is no server {unknown[0]!r}. Choose from {', '.join(SERVERS)}.")
    venv = installs.Installs(args).ours
    run_ours(venv, Work(tasks=1))  # Pytest compiles its plugins once.
    for name in args.servers or SERVERS:
        work = SERVERS[name]
        default, fixed = run_ours(venv, replace(work, concurrency=None)), run_ours(venv, work)
        print(
            f"{name}, {work.trials} trials: {described([default])} by default; "
            f"{described([fixed])} at {work.concurrency}; "
            f"{default.seconds / fixed.seconds - 1:+.0%}; load {load()}",
            flush=True,
        )
    print(machine())


if __name__ == "__main__":
    main()
