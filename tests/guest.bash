# Shared by the tests that the tool is a good guest: each runs a program with and without it.
# The programs keep a ledger of their calls (programs/guest/ledger.h) to check the report against.
GUEST=tests/programs/guest
MONITOR=$PSC_BUILD/lib/psc/libpsc_monitor.so

# build FILE [FLAG...]: compiles one file of programs/guest, and prints the result's path.
build() {
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an empty array.
    compile "$GUEST/$1" -D_GNU_SOURCE -I"$PSC_SOURCE" -Wno-stringop-overflow "${@:2}"
}

# guest FILE [FLAG...]: the same for a program that has modes and a ledger.
guest() {
    build "$1" "$PSC_SOURCE/$GUEST/ledger.c" "${@:2}"
}

# build_without_mpi FILE [FLAG...]
build_without_mpi() {
    MPI=none MPICC=cc build "$@"
}

# fortran [FLAG...]: compiles bindings.F90.
fortran() {
    compile "$GUEST/bindings.F90" -ffree-line-length-none -fallow-argument-mismatch -w "$@"
}

# ends_unchanged STATUS LAUNCH...: runs the line in the folder "bare", then here under the tool.
# Both must end with the status and print the same lines. Both read the file "input".
ends_unchanged() {
    local expected=$1 bare=0 with_tool=0
    shift
    mkdir bare
    touch input
    # Descriptors 3 and 4 are bats's own.
    (cd bare && exec timeout -k 5 120 "$@" >out) <input 3>&- 4>&- || bare=$?
    diagnose -- "$@" <input 3>&- 4>&- || with_tool=$?
    echo "status: $bare bare, $with_tool with the tool, $expected expected"
    diff <(sort bare/out) <(sort out)
    [[ -s out && $bare == "$expected" && $with_tool == "$expected" ]]
}

unchanged() {
    ends_unchanged 0 "$@"
}

# exported_by LIBRARY
exported_by() {
    nm -D --defined-only --format=just-symbols "$1" | sort
}

# agrees_with_ledger by_line|by_thread|by_call [CALLS]: the report has exactly the counts and
# bytes that the programs wrote down, but for the calls that the regular expression CALLS names.
agrees_with_ledger() {
    local differences
    differences=$(jq -nr --slurpfile report report.json --arg detail "$1" \
        --arg excused "${2:-}" --rawfile wrapped <(exported_by "$MONITOR") \
        -f "$PSC_SOURCE/$GUEST/compare.jq" ledger.*)
    echo "$differences"
    [[ -z $differences ]]
}

# measured LAUNCH...: the run is unchanged, and its report whole and exact.
measured() {
    unchanged "$@"
    agrees_with_ledger by_line
    holds '.run.complete and .run.exit_status == 0'
}

# runs_modes MPI RANKS FILE MODE...: the commonest test. FLAGS are those to compile the file with.
runs_modes() {
    local program
    use_mpi "$1"
    program=$(guest "$3" ${FLAGS:+"$FLAGS"})
    measured "$MPIRUN" -n "$2" "$program" "${@:4}"
    holds ".run.ranks == $2"
}

# The report does not pass off a run that it could not see as a clean one.
admits_seeing_nothing() {
    holds '.run.ranks == 0 and .mpi_calls == [] and .findings == []'
    holds '.run.mpi_percent == null and .run.notes != []'
    grep -q 'not measured' err
    run ! grep -q 'nothing found' err
}
