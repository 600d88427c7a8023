# Shared by the end-to-end tests. `make check` sets PSC_BUILD; by hand it is ./build.
bats_require_minimum_version 1.5.0

PSC_SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PSC_BUILD=${PSC_BUILD:-$PSC_SOURCE/build}
export PATH=$PSC_BUILD/bin:$PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1
# Probing for network hardware takes most of a short run.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mtl='^ofi,psm,psm2' OMPI_MCA_osc='^ucx'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# use_mpi openmpi|mpich: sets MPI, MPIRUN, MPICC, MPICXX and MPIFORT, or skips the test.
use_mpi() {
    command -v "mpirun.$1" >/dev/null || skip "$1 is not installed"
    export MPI=$1 MPIRUN=mpirun.$1 MPICC=mpicc.$1 MPICXX=mpicxx.$1 MPIFORT=mpif90.$1
}

# compile SOURCE [FLAG...]: builds a file of the source tree for the MPI in use, once per run of
# the suite, and prints the program's path.
compile() {
    local source=$PSC_SOURCE/$1 compiler=$MPICC folder program
    shift
    case $source in
    *.cpp) compiler=$MPICXX ;;
    *.f90 | *.F90) compiler=$MPIFORT ;;
    esac
    folder=$BATS_SUITE_TMPDIR/$(echo "$MPI $source $*" | cksum | cut -d' ' -f1)
    program=$folder/$(basename "${source%.*}")
    mkdir -p "$folder"
    [[ -x $program ]] || (cd "$folder" && "$compiler" -O2 -g "$source" "$@" -o "$program") >&2 || return
    echo "$program"
}

# diagnose [OPTION...] -- LAUNCH...: runs the tool, and leaves report.psc, report.json, out and err
# in the working folder. Returns the tool's exit status.
diagnose() {
    local status=0
    timeout -k 5 120 psc_frontend --propfile=report.psc "$@" >out 2>err || status=$?
    cat err >&2
    psc_report report.psc --format=json >report.json || return
    return "$status"
}

# holds [JQ_OPTION...] FILTER: fails, and shows the report, unless the filter is true of it.
holds() {
    [[ -s report.json ]] && jq -e "$@" report.json >/dev/null && return
    echo "not true: $*" >&2
    jq -c '.run, (.findings[] | del(.advice)), .mpi_calls[:12][]' report.json >&2
    return 1
}

# line_of SOURCE MARK: the number of the one line that carries the mark.
line_of() {
    local lines
    lines=$(grep -nF -- "$2" "$PSC_SOURCE/$1" | cut -d: -f1)
    [[ $lines =~ ^[0-9]+$ ]] && echo "$lines"
}

# within SECONDS COMMAND...
within() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never true: $*" && return 1; }
        sleep 0.02
    done
}
