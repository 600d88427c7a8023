#!/usr/bin/env python3
"""Measures what psc and its peers add to MPI programs on 2 bound ranks.

Each round runs every case under every tool once, in a new random order and a process of its own.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
PATTERNS = ["iprobe", "pingpong", "exchange", "allreduce"]
PROGRAMS = ["hello", "hpcc", "lammps"]
COMPILERS = {"c": ("mpicc", "patterns.c"), "fortran": ("mpif90", "patterns.f90")}
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
LAMMPS_INPUT = "/usr/share/lammps/examples/melt/in.melt"
BARE, PSC = "bare", "psc"
RANKS = 2
TIME_LIMIT_SECONDS = 600

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Shared memory alone: probing for network hardware would be most of a hello world.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# Around the launch line, and around each rank. Every tool gets both, so their cost cancels.
NOTE_EXIT = ["bash", "-c", '"$@" && echo "${EPOCHREALTIME/,/.}" >../exited', "launch"]
NOTE_MEMORY = ["time", "--append", "--output=../kilobytes", "--format=%M"]


class Failure(Exception):
    """A run that gives no figure to trust."""


@dataclass
class Case:
    name: str
    command: list[str]
    is_pattern: bool = False  # the program times itself; otherwise the whole run is timed
    least_calls: int = 1  # that psc must have counted
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()


@dataclass
class Result:
    time: float  # nanoseconds an operation, or milliseconds of the whole run
    megabytes: float  # peak resident memory of the larger rank
    after_exit: float  # milliseconds from the end of the launch line to the end of the tool


def execute(command: list[str], folder: Path) -> str:
    done = subprocess.run(
        ["timeout", "--foreground", str(TIME_LIMIT_SECONDS), *command],
        cwd=folder,
        env=ENVIRONMENT | dict(os.environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise Failure(f"status {done.returncode} from {shlex.join(command)}\n{done.stderr[-2000:]}")
    return done.stdout


def compile_patterns(language: str, mpi: str, folder: Path) -> str:
    compiler, source = COMPILERS[language]
    program = folder / f"patterns_{language}"
    if not program.exists():
        execute([f"{compiler}.{mpi}", "-g", "-O2", str(HERE / source), "-o", str(program)], folder)
    return str(program)


def hpcc_case() -> Case:
    text = re.sub(r"(?m)^\d+(?= +Ns$)", "1000", HPCC_INPUT.read_text())
    text = re.sub(r"(?m)^\d+(?= +Ps$)", "1", text)
    return Case("hpcc", ["hpcc"], inputs={"hpccinf.txt": text}, outputs=("hpccoutf.txt",))


def make_cases(options: argparse.Namespace, folder: Path) -> list[Case]:
    cases = []
    for name in options.cases:
        if name == "hello":
            cases.append(Case(name, [compile_patterns("c", options.mpi, folder), name, "1"]))
        elif name == "hpcc":
            cases.append(hpcc_case())
        elif name == "lammps":
            cases.append(Case(name, ["lmp", "-in", LAMMPS_INPUT, "-log", "none"]))
        else:
            for language in options.languages:
                program = compile_patterns(language, options.mpi, folder)
                command = [program, name, str(options.iterations)]
                cases.append(Case(f"{name} {language}", command, True, RANKS * options.iterations))
    return cases


def launch_line(case: Case, tool: str, options: argparse.Namespace) -> list[str]:
    frontend = [str(options.bin / "psc_frontend"), "--propfile=report.psc", "--"]
    mpirun = [f"mpirun.{options.mpi}", "-n", str(RANKS), "--bind-to", "core"]
    rank = [*NOTE_MEMORY, *options.peers.get(tool, []), *case.command]
    return [*(frontend if tool == PSC else []), *NOTE_EXIT, *mpirun, *rank]


def check_tool_worked(case: Case, tool: str, options: argparse.Namespace, folder: Path) -> None:
    """A tool that stepped aside would look very cheap."""
    if tool == PSC:
        reader = [str(options.bin / "psc_report"), "report.psc", "--format=json"]
        report = json.loads(execute(reader, folder))
        calls = sum(site["count"] for site in report.get("mpi_calls", []))
        if calls < case.least_calls or not report["run"]["complete"]:
            raise Failure(f"psc's report on {case.name} is incomplete, with {calls} calls")
    elif tool != BARE and set(os.listdir(folder)) <= {*case.inputs, *case.outputs}:
        raise Failure(f"{tool} wrote no file into the working folder when it ran {case.name}")


def run(case: Case, tool: str, options: argparse.Namespace, scratch: Path) -> Result:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        notes = Path(name)
        folder = notes / "run"
        folder.mkdir()
        for file, text in case.inputs.items():
            (folder / file).write_text(text)
        started = time.time()
        output = execute(launch_line(case, tool, options), folder)
        ended = time.time()
        check_tool_worked(case, tool, options, folder)
        own_time = re.search(r"nanoseconds ([\d.]+)", output)
        if case.is_pattern and not own_time:
            raise Failure(f"{case.name} printed no time under {tool}")
        return Result(
            time=float(own_time[1]) if case.is_pattern and own_time else 1e3 * (ended - started),
            megabytes=max(map(int, (notes / "kilobytes").read_text().split())) / 1024,
            after_exit=1e3 * (ended - float((notes / "exited").read_text())),
        )


def print_row(*cells: str) -> None:
    print(f"{cells[0]:<24}{cells[1]:<10}" + "".join(f"{cell:>18}" for cell in cells[2:]))


def print_case(case: Case, results: dict[str, list[Result]]) -> None:
    middle = {tool: median(r.time for r in runs) for tool, runs in results.items()}
    least = {tool: min(r.time for r in runs) for tool, runs in results.items()}
    memory = {tool: median(r.megabytes for r in runs) for tool, runs in results.items()}
    peers = [tool for tool in results if tool not in (BARE, PSC)]

    def share_of_cheapest(tool: str, times: dict[str, float]) -> str:
        cheapest = min((times[peer] - times[BARE] for peer in peers), default=0.0)
        return f"{(times[tool] - times[BARE]) / cheapest:.2f}" if cheapest > 0 else "-"

    print()
    title = f"{case.name}, {'ns' if case.is_pattern else 'ms'}"
    print_row(title, BARE, f"{middle[BARE]:.0f} ({least[BARE]:.0f})", "", "", f"{memory[BARE]:.1f}")
    for tool in [PSC, *peers]:
        print_row(
            "",
            tool,
            f"{middle[tool]:.0f} ({least[tool]:.0f})",
            f"{middle[tool] - middle[BARE]:+.0f} ({least[tool] - least[BARE]:+.0f})",
            f"{share_of_cheapest(tool, middle)} ({share_of_cheapest(tool, least)})",
            f"{memory[tool] - memory[BARE]:+.1f}",
        )
    if not case.is_pattern:
        delays = [r.after_exit for r in results[PSC]]
        print_row("  exit to diagnosis, ms", PSC, f"{median(delays):.0f} ({min(delays):.0f})")


def measure(options: argparse.Namespace, scratch: Path) -> None:
    cases = make_cases(options, scratch)
    tools = [BARE, PSC, *options.peers]
    runs = [(case, tool) for case in cases for tool in tools]
    results: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for number in range(1, options.rounds + 1):
        print(f"round {number} of {options.rounds}", file=sys.stderr)
        random.shuffle(runs)
        for case, tool in runs:
            results[case.name, tool].append(run(case, tool, options, scratch))
    print(f"Median (minimum) of {options.rounds} rounds, {options.mpi}, {RANKS} ranks\n")
    print_row("case", "tool", "time", "added", "/ cheapest peer", "peak MB a rank")
    for case in cases:
        print_case(case, {tool: results[case.name, tool] for tool in tools})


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
    add("--languages", nargs="+", choices=COMPILERS, default=[*COMPILERS], help="of the patterns")
    add("--rounds", type=positive, default=11, help="default: %(default)s")
    add("--iterations", type=positive, default=1_000_000, help="of a pattern; default: %(default)s")
    add("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    add(
        "--peer",
        type=peer,
        action="append",
        default=[],
        metavar="NAME=PREFIX",
        help="another tool: the command that goes between mpirun and the program; repeatable",
    )
    add("--no-eztrace", action="store_true", help="leave out the default peer")
    add("--bin", type=Path, default=HERE.parent / "build/bin", help="where psc_frontend is")
    options = parser.parse_args()

    options.bin = options.bin.resolve()
    eztrace = {} if options.no_eztrace else {"EZTrace": ["eztrace", "-t", options.mpi]}
    options.peers = eztrace | dict(options.peer)
    # Debian builds hpcc and LAMMPS with Open MPI.
    possible = PATTERNS + (PROGRAMS if options.mpi == "openmpi" else ["hello"])
    options.cases = [*dict.fromkeys(options.cases or possible)]
    if not set(options.cases) <= set(possible):
        parser.error("hpcc and lammps need --mpi=openmpi")
    peers = [prefix[0] for prefix in options.peers.values()]
    for program in [str(options.bin / "psc_frontend"), NOTE_MEMORY[0], *peers]:
        if not shutil.which(program):
            parser.error(f"{program} is missing")
    return options


def main() -> None:
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory(prefix="psc-bench-") as scratch:
            measure(options, Path(scratch))
    except (Failure, OSError) as failure:
        sys.exit(f"overhead.py: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
