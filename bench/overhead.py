#!/usr/bin/env -S python3 -B
"""Measures what psc and its peers add to programs on 2 bound MPI ranks or OpenMP threads.

Each round runs every case under every tool once, in a new random order and a process of its own.
"""

import argparse
import random
import re
import shlex
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from cases import HERE, LANGUAGES, MPI_PATTERNS, OPENMP_PATTERNS, PROGRAMS, RANKS, RUNTIMES, THREADS
from cases import make_cases
from runs import BARE, NOTE_MEMORY, PSC, Result, run, scratch_or_exit
from table import print_case, print_header

PATTERNS = MPI_PATTERNS + OPENMP_PATTERNS


def measure(options: argparse.Namespace, scratch: Path) -> None:
    cases = make_cases(options, scratch)
    runs = [(case, tool) for case in cases for tool in case.tools]
    results: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for number in range(1, options.rounds + 1):
        print(f"round {number} of {options.rounds}", file=sys.stderr)
        random.shuffle(runs)
        for case, tool in runs:
            results[case.name, tool].append(run(case, tool, options.bin, scratch))
    print(f"Median (minimum) of {options.rounds} rounds", end=", ")
    print(f"{RANKS} ranks of {options.mpi} or {THREADS} threads\n")
    print_header()
    for case in cases:
        print_case(case, {tool: results[case.name, tool] for tool in case.tools})


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def peer(text: str) -> tuple[str, list[str]]:
    name, _, prefix = text.partition("=")
    if not re.fullmatch(r"[\w.-]+", name) or name in (BARE, PSC) or not prefix.strip():
        raise argparse.ArgumentTypeError(f"'{text}' is not a new NAME=PREFIX")
    return name, shlex.split(prefix)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=PATTERNS + PROGRAMS, help="default: all")
    add("--languages", nargs="+", choices=LANGUAGES, default=[*LANGUAGES], help="of MPI patterns")
    add("--runtimes", nargs="+", choices=RUNTIMES, default=[*RUNTIMES], help="of OpenMP patterns")
    add("--rounds", type=positive, default=11, help="default: %(default)s")
    add("--iterations", type=positive, default=1_000_000, help="of a pattern; default: %(default)s")
    add("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    for option, meaning in [
        ("--peer", "another MPI tool: the command that goes between mpirun and the program"),
        ("--openmp-peer", "another OpenMP tool: the command that goes before the program"),
    ]:
        text = f"{meaning}; repeatable"
        add(option, type=peer, action="append", default=[], metavar="NAME=PREFIX", help=text)
    add("--no-eztrace", action="store_true", help="leave out the default peer")
    add("--bin", type=Path, default=HERE.parent / "build/bin", help="where psc_frontend is")
    options = parser.parse_args()

    options.bin = options.bin.resolve()
    # Debian builds hpcc and LAMMPS with Open MPI.
    possible = PATTERNS + (PROGRAMS if options.mpi == "openmpi" else ["hello"])
    options.cases = [*dict.fromkeys(options.cases or possible)]
    if not set(options.cases) <= set(possible):
        parser.error("hpcc and lammps need --mpi=openmpi")
    peers = [prefix[0] for _, prefix in options.peer + options.openmp_peer]
    peers += [] if options.no_eztrace else ["eztrace"]
    for program in [str(options.bin / "psc_frontend"), NOTE_MEMORY[0], *peers]:
        if not shutil.which(program):
            parser.error(f"{program} is missing")
    return options


def main() -> None:
    options = parse_options()
    with scratch_or_exit("overhead.py") as scratch:
        measure(options, scratch)


if __name__ == "__main__":
    main()
