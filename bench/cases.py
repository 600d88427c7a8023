"""What is measured: the programs, their launch lines, and the peers that can see them."""

import re
from argparse import Namespace
from pathlib import Path

from runs import Case, execute

HERE = Path(__file__).resolve().parent
MPI_PATTERNS = ["iprobe", "pingpong", "exchange", "allreduce"]
OPENMP_PATTERNS = ["region", "barrier", "critical", "task"]
PROGRAMS = ["hello", "hpcc", "lammps"]
LANGUAGES = {"c": ("mpicc", "patterns.c"), "fortran": ("mpif90", "patterns.f90")}
RUNTIMES = {"libgomp": "gcc", "libomp": "clang"}
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
LAMMPS_INPUT = "/usr/share/lammps/examples/melt/in.melt"
RANKS = THREADS = 2

EZTRACE = "EZTrace"
# libgomp has no OMPT. EZTrace's other module wraps some of its functions, and needs a program
# rebuilt with eztrace_cc for the rest.
EZTRACE_MODULES = {"libgomp": "openmp", "libomp": "ompt"}
EZTRACE_MISSES = {("barrier", "libgomp"), ("task", "libgomp")}


def build(compiler: list[str], source: str, program: Path) -> str:
    if not program.exists():
        execute([*compiler, "-g", "-O2", str(HERE / source), "-o", str(program)], program.parent)
    return str(program)


def build_mpi_patterns(language: str, mpi: str, folder: Path) -> str:
    compiler, source = LANGUAGES[language]
    return build([f"{compiler}.{mpi}"], source, folder / f"patterns_{language}")


def eztrace(module: str, options: Namespace) -> dict[str, list[str]]:
    return {} if options.no_eztrace else {EZTRACE: ["eztrace", "-t", module]}


def mpi_case(name: str, command: list[str], options: Namespace) -> Case:
    mpirun = [f"mpirun.{options.mpi}", "-n", str(RANKS), "--bind-to", "core"]
    return Case(name, mpirun, command, eztrace(options.mpi, options) | dict(options.peer))


def mpi_pattern(name: str, language: str, options: Namespace, folder: Path) -> Case:
    program = build_mpi_patterns(language, options.mpi, folder)
    case = mpi_case(f"{name} {language}", [program, name, str(options.iterations)], options)
    case.is_pattern = True
    case.least_calls = RANKS * options.iterations
    return case


def openmp_pattern(name: str, runtime: str, options: Namespace, folder: Path) -> Case:
    program = build([RUNTIMES[runtime], "-fopenmp"], "openmp.c", folder / f"openmp_{runtime}")
    missed = (name, runtime) in EZTRACE_MISSES
    peers = {} if missed else eztrace(EZTRACE_MODULES[runtime], options)
    return Case(
        f"{name} {runtime}",
        ["env", f"OMP_NUM_THREADS={THREADS}", "OMP_PROC_BIND=spread", "OMP_PLACES=cores"],
        [program, name, str(options.iterations)],
        peers | dict(options.openmp_peer),
        is_pattern=True,
        least_calls=0,
        least_threads=THREADS,
        least_bytes={EZTRACE: options.iterations},
        target_nanoseconds=25 if name == "critical" else None,
        target_share=0.5 if name in ("region", "barrier") else None,
        remark=f"{EZTRACE} cannot see this without a rebuild" if missed else "",
    )


def whole_program(name: str, options: Namespace, folder: Path) -> Case:
    if name == "hello":
        return mpi_case(name, [build_mpi_patterns("c", options.mpi, folder), name, "1"], options)
    if name == "lammps":
        return mpi_case(name, ["lmp", "-in", LAMMPS_INPUT, "-log", "none"], options)
    text = re.sub(r"(?m)^\d+(?= +Ns$)", "1000", HPCC_INPUT.read_text())
    case = mpi_case(name, ["hpcc"], options)
    case.inputs = {"hpccinf.txt": re.sub(r"(?m)^\d+(?= +Ps$)", "1", text)}
    case.outputs = ("hpccoutf.txt",)
    return case


def make_cases(options: Namespace, folder: Path) -> list[Case]:
    cases = []
    for name in options.cases:
        if name in MPI_PATTERNS:
            cases += [mpi_pattern(name, each, options, folder) for each in options.languages]
        elif name in OPENMP_PATTERNS:
            cases += [openmp_pattern(name, each, options, folder) for each in options.runtimes]
        else:
            cases.append(whole_program(name, options, folder))
    return cases
