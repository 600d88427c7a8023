# Checks findings against what the programs of examples/ and programs/waits/ log themselves.

# Two spinning ranks on one core would take a time slice for each message. Open MPI binds unasked.
export HYDRA_BINDING=core

# waits_program NAME: builds programs/waits/NAME.c and prints the program's path.
waits_program() {
    compile "tests/programs/waits/$1.c" -I "$PSC_SOURCE"
}

# measure [OPTION...] -- LAUNCH...: diagnose, and also leave the program's log in truth.json.
# Whoever keeps the processors busy beside the tests locks $PSC_BUSY, and is waited for.
measure() {
    [[ -z ${PSC_BUSY-} ]] || flock "$PSC_BUSY" true
    diagnose "$@" || return
    cat out >&2
    jq -Rn '[inputs
        | (select(startswith("{")) | fromjson),
          (select(startswith("rank "))
           | [scan("([a-z]+) +([0-9.]+)") | {(.[0]): (.[1] | tonumber)}] | add)]' out >truth.json
    holds '.run.complete'
}

# logged FILTER: whether the program logged something, and the filter is true of its log.
logged() {
    jq -e "length > 0 and ($1)" truth.json >/dev/null
}

# measure_when PREMISE [OPTION...] -- LAUNCH...: a busy machine can make a balanced program really
# wait. So repeat the run until the program's own log meets the premise; the report has no say.
measure_when() {
    local premise=$1 attempts=10
    shift
    while ((attempts-- > 0)); do
        measure "$@" || return
        logged "$premise" && return
    done
    echo "the machine is too busy, or the program is wrong: no run logged $premise" >&2
    return 1
}

# agrees [JQ_OPTION...] FILTER: holds, with the log at hand and some words to compare it.
agrees() {
    # shellcheck disable=SC2016
    holds --slurpfile truth truth.json "${@:1:$#-1}" '
        def mean: add / length;
        def log($ranks): $truth[0] | map(select(.rank | IN($ranks[])));
        def near($logged): (. - $logged | fabs) <= 0.05 * $logged;
        def the($key): .findings | map(select(.key == $key)) | select(length == 1)[0];
        def late_ranks: [.causes[] | select(.share >= 0.1).ranks[]] | unique;
        '"${*: -1}"
}

# waited KEY RANKS LATE_RANKS: the one finding of that key is at the line where a program of
# programs/waits/ logged it, on these ranks, because of those, and as long as in the log.
waited() {
    # shellcheck disable=SC2016
    agrees --arg key "$1" --argjson ranks "$2" --argjson late "$3" '
        (log($ranks) | map(select(.key == $key))) as $log
        | the($key)
        | .extent == "site" and .line == $log[0].line and .ranks == $ranks and late_ranks == $late
          and (.seconds | near($log | map(.wait) | mean))'
}

# not_found KEY: the ranks were measured, and have no such finding.
not_found() {
    # shellcheck disable=SC2016
    holds --arg key "$1" '(.mpi_calls | length > 0) and all(.findings[]; .key != $key)'
}
