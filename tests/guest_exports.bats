#!/usr/bin/env bats
# The monitor's symbols: all that communicate, and no others.
load helpers
load guest

# The functions that do not communicate, without MPI_ and _c.
LOCAL_CALLS=(
    '[A-Z0-9_]+' # Fortran's predefined callbacks
    '(T|Type|Group|Info|Op|Status|Errhandler|Attr|Keyval|Error|Add_error|Aint|Session|Grequest)_.*'
    '.*_(c2f|f2c|errhandler|keyval|attr|name|port|mem)'
    'Get_(address|count|elements(_x)?|(library_)?version)'
    '(Comm|Win)_(get|set)_(info|group|parent)'
    'Comm_(rank|size|group|compare|test_inter|remote_.*)'
    '(Cart|Graph|Dist_graph)(dims?)?_(get|map|rank|coords|shift|neighbors(_count)?)'
    'Win_(attach|detach|shared_query)'
    'File_get_(amode|atomicity|byte_offset|group|info|position|type_extent|view)'
    '(Pack|Unpack)(_external)?(_size)?'
    'Address|Buffer_attach|Dims_create|Pcontrol|Reduce_local|Register_datarep|Test_cancelled'
    'Initialized|Finalized|Is_thread_main|Query_thread|Topo_test|Wtick|Wtime'
)

OPENMP_NAMES='^(GOMP_|omp_set_(nest_)?lock|ompt_start_tool$)'

without_local_calls() {
    local IFS='|'
    grep -Ev "^MPI_(${LOCAL_CALLS[*]})(_c)?$"
}

# library_of PROGRAM PATTERN: the paths of the libraries whose names match.
library_of() {
    ldd "$1" | awk -v pattern="^($2)[.]so" '$1 ~ pattern { print $3 }'
}

# none COMMAND...: the command succeeds and lists nothing.
none() {
    "$@" >listed
    diff /dev/null listed
}

wraps_all_that_communicate() {
    use_mpi "$1"
    nm -D --defined-only "$(library_of "$(guest ring.c)" 'libmpi|libmpich')" |
        awk '$2 ~ /[TW]/ && $3 ~ /^MPI_/ { print $3 }' | without_local_calls >communicating
    grep -qx MPI_Ineighbor_alltoallw communicating
    none comm -23 <(sed 'p; s/^/P/' communicating | sort) <(exported_by "$MONITOR")
}
@test "Open MPI: every function is wrapped or does not communicate" { wraps_all_that_communicate openmpi; }
@test "MPICH: every function is wrapped or does not communicate" { wraps_all_that_communicate mpich; }

# The names that gfortran uses, in all three bindings.
wraps_fortran_names() {
    local library
    use_mpi "$1"
    for library in $(library_of "$(fortran -DF08 "${@:2}")" 'libmpi_mpifh|libmpi_usempif08|libmpichfort'); do
        exported_by "$library"
    done | grep -E '^mpi_.*_$' | sort -u >names
    exported_by "$MONITOR" | grep ^MPI_ | without_local_calls | tr '[:upper:]' '[:lower:]' |
        sed -E 's/.*/^&(_cptr|_f08(ts)?(_large)?)?_$/' >patterns
    grep -Ef patterns names >wanted
    grep -qx mpi_send_ wanted
    grep -qx mpi_barrier_f08_ wanted
    none comm -23 wanted <(exported_by "$MONITOR")
}
@test "Open MPI: a wrapped function has all its Fortran names" { wraps_fortran_names openmpi; }
@test "MPICH: a wrapped function has all its Fortran names" { wraps_fortran_names mpich -DLARGE; }

@test "the monitor exports only the names of the functions that it wraps" {
    exported_by "$MONITOR" | grep -Ev "$OPENMP_NAMES|^(psc_mark_v1|dlclose|P?MPI_Pcontrol)$" >exports
    grep ^MPI_ exports >wrapped
    # It has to know when a handle stops meaning what it did.
    diff <(without_local_calls <wrapped) <(grep -Evx 'MPI_(Type|Group)_free' wrapped)
    {
        sed 'p; s/^/P/' wrapped
        for suffix in _ __ _cptr_ _f08_ _f08ts_ _f08_large_ _f08ts_large_; do
            sed "s/.*/\L&$suffix/" wrapped
        done
    } | sort >allowed
    none comm -23 exports allowed
}

@test "the monitor's OpenMP functions are all libgomp's" {
    exported_by "$MONITOR" | grep -E "$OPENMP_NAMES" | grep -vx ompt_start_tool >wrapped
    grep -qx GOMP_parallel wrapped
    none comm -23 wrapped <(exported_by "$(gcc -print-file-name=libgomp.so)" | sed 's/@.*//' | sort -u)
}

@test "the monitor needs only libc" {
    run -0 objdump -p "$MONITOR"
    # The loader is a part of libc.
    [[ $(awk '$1 == "NEEDED" && $2 !~ /^ld-linux/ { print $2 }' <<<"$output") == libc.so.6 ]]
}

@test "the programs of guest_calls.bats use every function that the monitor wraps" {
    local programs=() source
    use_mpi mpich
    for source in messages.c collectives.c objects.c; do
        programs+=("$(guest $source)" "$(guest $source -DLARGE)")
    done
    programs+=("$(guest requests.c)" "$(guest ring.c)")
    programs+=("$(guest threads.c -DTHREAD_LEVEL=MPI_THREAD_MULTIPLE)")
    nm -u --format=just-symbols "${programs[@]}" | sort -u >used
    # Joining separate launches needs a name server or a socket between them.
    exported_by "$MONITOR" | grep ^MPI_ | without_local_calls |
        grep -Evx 'MPI_Comm_(accept|connect|join|spawn_multiple)' >wrapped
    none comm -23 wrapped used
}
