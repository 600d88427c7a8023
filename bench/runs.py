"""Runs one case under one tool, and refuses the figures if the tool measured nothing."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

BARE, PSC = "bare", "psc"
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


@contextmanager
def scratch_or_exit(script: str) -> Iterator[Path]:
    """A folder for the runs. A failure among them ends the script with one line."""
    try:
        with tempfile.TemporaryDirectory(prefix="psc-bench-") as folder:
            yield Path(folder)
    except (Failure, OSError) as failure:
        sys.exit(f"{script}: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


@dataclass
class Case:
    name: str
    launcher: list[str]
    command: list[str]
    peers: dict[str, list[str]]  # the command that each puts between the launcher and the program
    is_pattern: bool = False  # the program times itself; otherwise the whole run is timed
    least_calls: int = 1  # of MPI, that psc must have counted
    least_threads: int = 1  # that psc must have seen
    least_bytes: dict[str, int] = field(default_factory=dict)  # that a tracing peer must write
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    target_nanoseconds: float | None = None  # that psc may add
    target_share: float | None = None  # the same, as a share of what the cheapest peer adds
    remark: str = ""

    @property
    def tools(self) -> list[str]:
        return [BARE, PSC, *self.peers]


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


def launch_line(case: Case, tool: str, psc_bin: Path) -> list[str]:
    frontend = [str(psc_bin / "psc_frontend"), "--propfile=report.psc", "--"]
    rank = [*NOTE_MEMORY, *case.peers.get(tool, []), *case.command]
    return [*(frontend if tool == PSC else []), *NOTE_EXIT, *case.launcher, *rank]


def check_psc_worked(case: Case, psc_bin: Path, folder: Path) -> None:
    reader = [str(psc_bin / "psc_report"), "report.psc", "--format=json"]
    report = json.loads(execute(reader, folder))
    calls = sum(site["count"] for site in report.get("mpi_calls", []))
    threads = report["run"]["threads"] or 0
    if calls < case.least_calls or threads < case.least_threads or not report["run"]["complete"]:
        raise Failure(
            f"psc's report on {case.name} is incomplete, with {calls} calls and {threads} threads"
        )


def check_peer_worked(case: Case, peer: str, folder: Path) -> None:
    if set(os.listdir(folder)) <= {*case.inputs, *case.outputs}:
        raise Failure(f"{peer} wrote no file into the working folder when it ran {case.name}")
    written = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    if written < case.least_bytes.get(peer, 0):
        raise Failure(f"{peer} wrote only {written} bytes, too few for a trace of {case.name}")


def run(case: Case, tool: str, psc_bin: Path, scratch: Path) -> Result:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        notes = Path(name)
        folder = notes / "run"
        folder.mkdir()
        for file, text in case.inputs.items():
            (folder / file).write_text(text)
        started = time.time()
        output = execute(launch_line(case, tool, psc_bin), folder)
        ended = time.time()
        # A tool that stepped aside would look very cheap.
        if tool == PSC:
            check_psc_worked(case, psc_bin, folder)
        elif tool != BARE:
            check_peer_worked(case, tool, folder)
        own_time = re.search(r"nanoseconds ([\d.]+)", output)
        if case.is_pattern and not own_time:
            raise Failure(f"{case.name} printed no time under {tool}")
        return Result(
            time=float(own_time[1]) if case.is_pattern and own_time else 1e3 * (ended - started),
            megabytes=max(map(int, (notes / "kilobytes").read_text().split())) / 1024,
            after_exit=1e3 * (ended - float((notes / "exited").read_text())),
        )
