#!/usr/bin/env bats
# Every example gets its finding, and its fixed variant does not.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load helpers
load truth

# Too little time outside the work for any finding.
UNDISTURBED='all(.elapsed - .work < 0.035 * .elapsed)'

# The logged time that a finding of this key reports.
cost_of() {
    case $1 in
    MpiTime | MpiIo | MpiPolling) echo '.call' ;;
    SmallMessages | LargeMessages) echo '(.call - .wait)' ;;
    *) echo '.wait' ;;
    esac
}

# What the log of a fixed variant shows unless the machine itself caused the bottleneck.
premise_of_fix() {
    case $1 in
    MpiTime | MpiIo | RmaWait) echo "$UNDISTURBED" ;;
    SmallMessages | LargeMessages) echo true ;;
    *) echo "all($(cost_of "$1") < 0.035 * .elapsed)" ;;
    esac
}

# found SOURCE COUNT KEY CALL RANKS LATE_RANKS: on COUNT ranks.
found() {
    local source=examples/$1 count=$2 key=$3 call=$4 ranks=$5 late=$6 cost seconds
    cost=$(cost_of "$key")
    seconds="near(log(\$ranks) | map($cost) | mean)"
    # Around calls this short, the log also counts its clock, the language binding and the wrapper.
    [[ $key != SmallMessages && $key != MpiIo ]] || seconds="(. > 0.6 * (log(\$ranks) | map($cost) | mean)
        and . < 1.05 * (log(\$ranks) | map(.call) | mean))"

    measure_when "map(select(.rank | IN(${ranks}[]))) | all($cost > 0.1 * .elapsed)" \
        -- "$MPIRUN" -n "$count" "$(compile "$source")"
    agrees --arg key "$key" --arg call "$call" --arg source "$source" \
        --argjson line "$(line_of "$source" culprit)" \
        --argjson ranks "$ranks" --argjson late "$late" '
        the($key)
        | .extent == "site" and .call == $call and (.file | endswith($source)) and .line == $line
          and .ranks == $ranks and ($late == null or late_ranks == $late)
          and .severity > 5 and .severity <= 100 and .confidence > 0.5 and .confidence <= 1
          and (.advice | length > 0) and .evidence.calls > 0
          and (.seconds | '"$seconds)"
}

# found_and_fixed SOURCE KEY CALL RANKS LATE_RANKS: on two ranks.
found_and_fixed() {
    found "$1" 2 "${@:2}"
    measure_when "$(premise_of_fix "$2")" -- "$MPIRUN" -n 2 "$(compile "examples/$1")" fixed
    not_found "$2"
}

# example NAME KEY CALL RANKS LATE_RANKS
example() {
    use_mpi openmpi
    found_and_fixed "$1.c" "${@:2}"
    found_and_fixed "$1.f90" "${@:2}"
    use_mpi mpich
    found_and_fixed "$1.c" "${@:2}"
}

nothing_found() {
    measure_when "$UNDISTURBED" -- "$MPIRUN" -n 2 "$(compile "examples/$1")"
    holds '.findings == [] and .run.ranks == 2
           and any(.mpi_calls[]; .call == "MPI_Allreduce" and .count == 8)'
    grep -qi 'nothing found' err
}

@test "late sender" {
    example late_sender LateSender MPI_Recv '[1]' '[0]'
}

@test "late receiver" {
    example late_receiver LateReceiver MPI_Send '[0]' '[1]'
}

@test "late root" {
    example late_root LateRoot MPI_Bcast '[1]' '[0]'
}

@test "late process at the root" {
    example late_process_at_root LateProcessAtRoot MPI_Reduce '[0]' '[1]'
}

@test "wait at an allreduce" {
    example wait_at_nxn WaitAtNxN MPI_Allreduce '[0]' '[1]'
}

@test "wait at a barrier" {
    example wait_at_barrier WaitAtBarrier MPI_Barrier '[1]' '[0]'
}

@test "wait at a scan" {
    example wait_at_scan WaitAtScan MPI_Scan '[1]' '[0]'
}

@test "wait at a fence" {
    example rma_wait RmaWait MPI_Win_fence '[1]' '[0]'
}

@test "small messages" {
    example small_messages SmallMessages MPI_Sendrecv '[0,1]' null
}

@test "large messages" {
    example large_messages LargeMessages MPI_Sendrecv '[0,1]' null
}

@test "polling" {
    example mpi_polling MpiPolling MPI_Test '[1]' null
}

@test "file output" {
    example mpi_io MpiIo MPI_File_write '[0,1]' null
}

@test "time in MPI" {
    example mpi_time MpiTime MPI_Allreduce '[0,1]' null
}

@test "Fortran examples on MPICH" {
    use_mpi mpich
    found_and_fixed late_sender.f90 LateSender MPI_Recv '[1]' '[0]'
    found_and_fixed wait_at_barrier.f90 WaitAtBarrier MPI_Barrier '[1]' '[0]'
    found_and_fixed mpi_polling.f90 MpiPolling MPI_Test '[1]' null
}

@test "on three ranks, those that wait are told from the late one" {
    use_mpi openmpi
    found late_sender.c 3 LateSender MPI_Recv '[1,2]' '[0]'
    found late_root.c 3 LateRoot MPI_Bcast '[1,2]' '[0]'
    found late_process_at_root.c 3 LateProcessAtRoot MPI_Reduce '[0]' '[2]'
    found wait_at_nxn.c 3 WaitAtNxN MPI_Allreduce '[0,1]' '[2]'
    found wait_at_scan.c 3 WaitAtScan MPI_Scan '[1,2]' '[0]'
}

@test "a balanced program gets nothing found" {
    use_mpi openmpi
    nothing_found balanced.c
    nothing_found balanced.f90
    use_mpi mpich
    nothing_found balanced.c
}
