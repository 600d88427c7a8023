#!/usr/bin/env -S python3 -B
"""Compares the gains that psc predicts with those of really fixing the planted programs.

Each round runs every case under psc, and each of its variants bare, in a new random order.
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from cases import HERE
from overhead import positive
from runs import PSC, execute, scratch_or_exit

PLANTED = HERE.parent / "tests/programs/causes"
ORIGINAL, FIXED, SPREAD = "original", "fixed", "spread"
PREDICTIONS = {FIXED: "gain_seconds", SPREAD: "balanced_gain_seconds"}
SHARE_OF_GAIN, SHARE_OF_RUN = 0.15, 0.02  # a prediction may be off by the larger

TWO_RANKS = ("mpirun.openmpi", "-n", "2", "--bind-to", "core")
# For the cases in which at most two ranks or threads are awake at a time.
PASSIVE = ("env", "OMP_WAIT_POLICY=passive")
UNBOUND = (*PASSIVE, "mpirun.openmpi", "--oversubscribe", "--bind-to", "none")
TWO_THREADS = ("env", "OMP_PROC_BIND=spread", "OMP_PLACES=cores")

# Seconds in each round, by what was run or predicted.
Figures = dict[str, list[float]]


@dataclass(frozen=True)
class Case:
    command: tuple[str, ...]
    launcher: tuple[str, ...] = TWO_RANKS
    key: str = "LoadImbalance"  # how the keys of the findings that the fix removes begin
    fixes: tuple[str, ...] = (FIXED,)


def ranks(name: str) -> tuple[str, ...]:
    return "./ranks", name


BOTH = (FIXED, SPREAD)
CASES = {
    **{name: Case(ranks(name), fixes=BOTH) for name in ["before", "moving", "halo", "two_causes"]},
    **{
        name: Case(ranks(name))
        for name in ["shared_helper", "after", "same_function", "short_steps", "moving_sendrecv"]
        + ["late_receiver", "only_finalize", "runner_up", "library", "plugin"]
    },
    "writing": Case(ranks("writing"), key="WaitAtNxN"),
    "fortran": Case(("./mesh_fortran",)),
    "c++": Case(("./mesh_cpp",)),
    "off_path": Case(ranks("off_path"), (*UNBOUND, "-n", "3")),
    "hybrid": Case(ranks("hybrid"), (*UNBOUND, "-n", "2"), key="WaitAtNxN"),
    "omp_loop": Case(("./threads", "loop"), TWO_THREADS, "OmpImbalance", BOTH),
    "omp_critical": Case(("./threads", "critical"), TWO_THREADS, "OmpCritical"),
    "omp_serial": Case(("./threads", "serial"), TWO_THREADS, "OmpSerialCode", BOTH),
}


def run_bare(case: Case, variant: str, folder: Path) -> float:
    """The program's own time, which leaves out the launcher's."""
    log = execute([*case.launcher, *case.command, variant], folder)
    return max(float(json.loads(line)["elapsed"]) for line in log.splitlines())


def predict(case: Case, psc_bin: Path, folder: Path) -> dict[str, float]:
    """The gain of each fix, if psc states one. That of several causes is their sum."""
    frontend = [str(psc_bin / "psc_frontend"), "--propfile=report.psc", "--"]
    execute([*frontend, *case.launcher, *case.command, ORIGINAL], folder)
    reader = [str(psc_bin / "psc_report"), "report.psc", "--format=json"]
    findings = json.loads(execute(reader, folder))["findings"]
    found = [finding for finding in findings if finding["key"].startswith(case.key)]
    gains = {fix: [finding[PREDICTIONS[fix]] for finding in found] for fix in case.fixes}
    return {fix: sum(each) for fix, each in gains.items() if each and None not in each}


def noise(values: list[float]) -> float:
    """The median distance from the median."""
    return median(abs(value - median(values)) for value in values)


def with_noise(values: list[float]) -> str:
    return f"{1e3 * median(values):.0f} ± {1e3 * noise(values):.0f}"


def print_row(name: str, fix: str, *cells: str) -> None:
    print(f"{name:<17}{fix:<7}" + "".join(f"{cell:>12}" for cell in cells))


def compare(name: str, fix: str, times: Figures, predictions: Figures) -> bool:
    """Prints a row, and tells whether its prediction is close enough."""
    measured = [before - after for before, after in zip(times[ORIGINAL], times[fix])]
    cells = [with_noise(times[ORIGINAL]), with_noise(measured)]
    if len(predictions[fix]) < len(measured):
        stated = f"{len(predictions[fix])} of {len(measured)}"
        print_row(name, fix, *cells, stated, "", "", "missed")
        return False
    error = median(predictions[fix]) - median(measured)
    allowed = max(SHARE_OF_GAIN * median(measured), SHARE_OF_RUN * median(times[ORIGINAL]))
    met = abs(error) <= allowed
    cells += [with_noise(predictions[fix]), f"{1e3 * error:+.0f}", f"{1e3 * allowed:.0f}"]
    print_row(name, fix, *cells, "met" if met else "missed")
    return met


def print_table(rounds: int, times: dict[str, Figures], predictions: dict[str, Figures]) -> None:
    print(f"Milliseconds: median of {rounds} rounds ± median distance from it")
    print(f"Allowed: {SHARE_OF_GAIN:.0%} of the measured gain, or {SHARE_OF_RUN:.0%} of the run")
    print("'N of M' is a gain that psc stated in only N rounds\n")
    print_row("case", "fix", "run", "measured", "predicted", "error", "allowed", "target")
    rows = [(name, fix) for name in times for fix in CASES[name].fixes]
    met = sum(compare(name, fix, times[name], predictions[name]) for name, fix in rows)
    print(f"\n{met} of {len(rows)} met")


def measure(options: argparse.Namespace, folder: Path) -> None:
    execute(["make", "-j2", "-f", str(PLANTED / "programs.mk")], folder)
    times: dict[str, Figures] = {name: defaultdict(list) for name in options.cases}
    predictions: dict[str, Figures] = {name: defaultdict(list) for name in times}
    for number in range(1, options.rounds + 1):
        print(f"round {number} of {options.rounds}", file=sys.stderr)
        # The runs of a case stay together, since the processor's speed drifts.
        for name in random.sample([*times], len(times)):
            case = CASES[name]
            for variant in random.sample([PSC, ORIGINAL, *case.fixes], 2 + len(case.fixes)):
                if variant != PSC:
                    times[name][variant].append(run_bare(case, variant, folder))
                    continue
                for fix, gain in predict(case, options.bin.resolve(), folder).items():
                    predictions[name][fix].append(gain)
    print_table(options.rounds, times, predictions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=CASES, default=[*CASES], help="default: all")
    add("--rounds", type=positive, default=5, help="default: %(default)s")
    add("--bin", type=Path, default=HERE.parent / "build/bin", help="where psc_frontend is")
    options = parser.parse_args()
    with scratch_or_exit("gain.py") as scratch:
        measure(options, scratch)


if __name__ == "__main__":
    main()
