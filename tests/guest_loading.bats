#!/usr/bin/env bats
# MPI that is loaded late or not at all, stand-ins for it, and programs without debug information.
load helpers
load guest

# Sets LOADER, and PLUGIN for it to open.
use_plugin() {
    use_mpi "$1"
    LOADER=$(build_without_mpi loader.c)
    PLUGIN=$(guest ring.c -shared -fPIC)
}

# serial [FLAG...]: builds serial.c against the stand-in for MPI.
serial() {
    local stub
    stub=$(build_without_mpi stub.c -shared -fPIC) && build_without_mpi serial.c "$stub" "$@"
}

opened_locally() {
    use_plugin "$1"
    measured "$MPIRUN" -n 2 "$LOADER" "$PLUGIN"
}
@test "Open MPI: opened RTLD_LOCAL" { opened_locally openmpi; }
@test "MPICH: opened RTLD_LOCAL" { opened_locally mpich; }

initialised_unseen() {
    use_plugin "$1"
    unchanged "$MPIRUN" -n 2 "$LOADER" --init "$PLUGIN"
    admits_seeing_nothing
}
@test "Open MPI: initialised through a handle, past the monitor" { initialised_unseen openmpi; }
@test "MPICH: initialised through a handle, past the monitor" { initialised_unseen mpich; }

@test "a serial stand-in for MPI is left alone" {
    local program
    program=$(serial)
    unchanged "$program"
    grep -qx 'stub: sum 42 after 4 calls' out
    admits_seeing_nothing
}

beside_stub() {
    local serial
    use_plugin "$1"
    serial=$(serial -shared -fPIC)
    measured "$MPIRUN" -n 2 "$LOADER" "$serial" "$PLUGIN" "$serial"
    [[ $(grep -cx 'stub: sum 42 after 4 calls' out) == 4 ]]
}
@test "Open MPI: opened beside a serial stand-in" { beside_stub openmpi; }
@test "MPICH: opened beside a serial stand-in" { beside_stub mpich; }

@test "a program without MPI finds no MPI function by a weak reference" {
    local program
    program=$(build_without_mpi weak.c)
    ends_unchanged 4 "$program"
    grep -qx 'MPI_Init is absent' out
    admits_seeing_nothing
}

weak_references() {
    local program
    use_mpi "$1"
    program=$(guest ring.c "$PSC_SOURCE/$GUEST/weak.c" -DEARLY)
    measured "$MPIRUN" -n 2 "$program" ring
    grep -qx 'MPI_Init is present' out
    grep -qx 'mpi_init_ is absent' out
}
@test "Open MPI: weak references find only what this MPI has" { weak_references openmpi; }
@test "MPICH: weak references find only what this MPI has" { weak_references mpich; }

# stripped_copy MPI OBJCOPY_OPTION...: makes ./ring from WHOLE, and ring.debug beside it.
stripped_copy() {
    use_mpi "$1"
    WHOLE=$(guest ring.c)
    objcopy --only-keep-debug "$WHOLE" ring.debug
    objcopy "${@:2}" "$WHOLE" ring
}

has_no_lines() {
    agrees_with_ledger by_call
    holds 'all(.mpi_calls[]; .file == null and .line == null and (.module | endswith("ring")))'
    # Each rank loads the program at another address.
    holds '.mpi_calls | length == (map(.call) | unique | length)'
    holds 'any(.run.notes[]; test("-g"))'
}

stripped() {
    local offset
    stripped_copy "$1" --strip-all
    rm ring.debug
    unchanged "$MPIRUN" -n 2 "$PWD/ring" ring
    has_no_lines
    offset=$(jq -r '.mpi_calls[] | select(.call == "MPI_Allreduce") | .offset' report.json)
    addr2line -e "$WHOLE" "$(printf %x "$offset")" |
        grep -w "ring.c:$(line_of "$GUEST/ring.c" MPI_Allreduce)"
}
@test "Open MPI: a stripped program gets module and offset" { stripped openmpi; }
@test "MPICH: a stripped program gets module and offset" { stripped mpich; }

symbols_only() {
    stripped_copy "$1" --strip-debug
    rm ring.debug
    unchanged "$MPIRUN" -n 2 "$PWD/ring" ring
    has_no_lines
    holds 'any(.mpi_calls[]; .call == "MPI_Send" and .function == "pass_on")'
}
@test "Open MPI: a program without debug information gets functions" { symbols_only openmpi; }
@test "MPICH: a program without debug information gets functions" { symbols_only mpich; }

split_debug_file() {
    stripped_copy "$1" --strip-all --add-gnu-debuglink=ring.debug
    measured "$MPIRUN" -n 2 "$PWD/ring" ring
    holds 'any(.mpi_calls[]; .call == "MPI_Send" and .function == "pass_on")'
    holds 'all(.mpi_calls[]; .offset == null)'
}
@test "Open MPI: lines come from a separate debug file" { split_debug_file openmpi; }
@test "MPICH: lines come from a separate debug file" { split_debug_file mpich; }

stale_debug_file() {
    stripped_copy "$1" --strip-all --add-gnu-debuglink=ring.debug
    objcopy --only-keep-debug "$(guest messages.c)" ring.debug
    unchanged "$MPIRUN" -n 2 "$PWD/ring" ring
    has_no_lines
}
@test "Open MPI: the debug file of another build is not believed" { stale_debug_file openmpi; }
@test "MPICH: the debug file of another build is not believed" { stale_debug_file mpich; }
