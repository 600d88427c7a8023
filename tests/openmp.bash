# Shared by the tests of OpenMP programs. Load it after truth.bash.
export OMP_NUM_THREADS=2

# compile_with COMPILER SOURCE [FLAG...]: builds an OpenMP program without MPI, and prints its path.
compile_with() {
    MPI=$1 MPICC=$1 MPICXX=$1 MPIFORT=$1 compile "$2" -fopenmp "${@:3}"
}

# needs COMPILER: skips the test without it.
needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# threads_agree [JQ_OPTION...] FILTER: agrees, with some more words for a log of threads.
threads_agree() {
    # shellcheck disable=SC2016
    agrees "${@:1:$#-1}" '
        def about($logged): (. - $logged | fabs) <= 0.1 * $logged;
        def late_threads: [.causes[] | select(.share >= 0.1).threads[]] | unique;
        def openmp: [.findings[] | select(.key | startswith("Omp"))];
        '"${*: -1}"
}

# The threads were measured, and have no OpenMP finding.
no_openmp_finding() {
    threads_agree '.run.ranks > 0 and .run.threads > 1 and openmp == []'
}
