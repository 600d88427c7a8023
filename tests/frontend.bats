#!/usr/bin/env bats
# psc_frontend as a launcher: options, refusals, what the program inherits, signals, the time
# limit, saving and the terminal.
# shellcheck disable=SC2016 # the single-quoted scripts are for the launched shell
load helpers

teardown() {
    [[ ! -S tmux.socket ]] || terminal kill-server || true
    # shellcheck disable=SC2046
    [[ -n ${BATS_TEST_COMPLETED:-} || ! -s pids ]] || kill -KILL $(cat pids) 2>/dev/null || true
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never true: $*" >&2 && return 1; }
        sleep 0.02
    done
}

family() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do family "$child"; done
}

# start PATTERN ARGUMENT...: runs the tool as $frontend, the leader of a process group, until the
# program prints the pattern. The file pids then lists all its processes.
start() {
    local pattern=$1
    shift
    : >out
    setsid env --default-signal psc_frontend --propfile=report.psc "$@" >out 2>err 3>&- &
    frontend=$!
    echo "$frontend" >pids
    eventually grep -q "$pattern" out
    family "$frontend" >pids
}

is_gone() {
    [[ $(ps -o state= -p "$1") != [^Z]* ]]
}

# finish: waits for $frontend, sets ended_with and leaves report.json.
finish() {
    eventually is_gone "$frontend"
    ended_with=0
    wait "$frontend" || ended_with=$?
    psc_report report.psc --format=json >report.json
}

all_are_gone() {
    local pid
    while read -r pid; do is_gone "$pid" || return; done <pids
}

# refuses STATUS TEXT ARGUMENT...: one line with the text, and no file is made.
refuses() {
    local expected=$1 text=$2 before
    shift 2
    before=$(ls -A)
    run "-$expected" psc_frontend "$@"
    [[ ${#lines[@]} == 1 && $output == "psc_frontend: "*"$text"* ]]
    [[ $(ls -A) == "$before" ]]
}

noted() {
    holds --arg text "$1" '.run.notes | any(contains($text))'
}

# unchanged PROBE CALLER...: under the caller, the probe prints the same with the tool as without.
unchanged() {
    local -a probe
    read -ra probe <<<"$1"
    shift
    "$@" "${probe[@]}" >bare
    "$@" psc_frontend --propfile=/dev/null -- "${probe[@]}" >measured
    diff bare measured
}

build_signal_log() {
    cc "$PSC_SOURCE/tests/programs/signal_log.c" -o signal_log
}

# Options

@test "--help and --version print to standard output" {
    psc_frontend --help >help.txt
    grep -q '^  psc_frontend -- mpirun' help.txt
    (($(wc -L <help.txt) <= 80))
    psc_frontend -h | cmp - help.txt
    [[ $(psc_frontend --version) =~ ^psc_frontend\ [0-9]+\.[0-9]+ ]]
}

@test "the manual and the man page have every option of --help" {
    options=$(psc_frontend --help | grep -oE '^  --[a-z-]+')
    [[ $options == *--strategy* ]]
    for option in $options; do
        grep -qF -- "\`$option" "$PSC_SOURCE/docs/usage.md"
        grep -qF -- "${option//-/\\-}" "$PSC_SOURCE/frontend/psc_frontend.1"
    done
}

@test "bad options are refused in one line before the launch" {
    refuses 125 'did you mean --strategy?' --stratgy=MPI -- touch launched
    refuses 125 'did you mean MPI?' --strategy=MIP -- touch launched
    refuses 125 'not in this version' --sir=a.sir --strategy=P6BF -- touch launched
    refuses 125 'does not tune' --tune=dvfs -- touch launched
    refuses 125 "not 'two'" --mpinumprocs=two --apprun='touch launched'
    refuses 125 'unclosed quote' --apprun='touch "launched'
    refuses 125 'names no program' --apprun=' '
    refuses 125 "b\\x1b[2J'" --maxfan=$'a\nb\e[2J' -- touch launched
    refuses 125 'no program'
}

@test "a program that cannot run gets a shell's status" {
    touch data
    printf '#!/bin/sh\r\necho hello\r\n' >dos.sh
    chmod +x dos.sh
    refuses 127 "'no-such-program': command not found" -- no-such-program
    refuses 127 "'./absent': No such file" -- ./absent
    refuses 127 "'./absent': No such file" --apprun='./absent in.dat' --mpinumprocs=2
    refuses 127 'did you mean ./dos.sh?' -- dos.sh
    refuses 127 'interpreter is missing' -- ./dos.sh
    refuses 127 "cannot run './absent'" -- mpirun --oversubscribe -n 2 ./absent
    refuses 126 'Permission denied' -- ./data
    refuses 126 'Permission denied' --apprun=./data
    refuses 126 'Is a directory' -- /
}

@test "Periscope's registry and SIR options get a note each, and the run goes on" {
    diagnose --registry=localhost:50001 --sir=a.sir --force-localhost --strategy=mpi -- echo ran
    [[ $(<out) == ran && $(grep -c 'is ignored' err) == 2 ]]
}

# What the program inherits

@test "the program keeps its arguments, streams and exit status" {
    run -7 diagnose -- sh -c 'cat; printf "[%s]" "$@"; echo own >&2; exit 7' sh '' 'a  b' '$x;*' <<<in
    [[ $(<out) == $'in\n[][a  b][$x;*]' && $(head -1 err) == own ]]
    holds '.run.exit_status == 7 and .run.wall_seconds > 0'
    run -139 diagnose -- sh -c 'ulimit -c 0; kill -SEGV $$'
    holds '.run.complete == false'
    noted 'signal 11'
}

@test "the program has its caller's descriptors and no others" {
    unchanged 'ls /proc/self/fd' env 7</dev/null
    unchanged 'ls /proc/self/fd' sh -c 'exec "$@" <&- 2>&-' sh
}

@test "the program has its caller's ignored and blocked signals" {
    masks='grep -E ^Sig(Ign|Blk) /proc/self/status'
    unchanged "$masks" env --default-signal
    unchanged "$masks" env --ignore-signal=HUP,INT,PIPE,CHLD --block-signal=USR1,CHLD,TERM
}

@test "the user's preloads and thread count are kept" {
    LD_PRELOAD=libm.so.6 OMP_NUM_THREADS=3 diagnose -- sh -c 'echo "$OMP_NUM_THREADS $LD_PRELOAD"'
    [[ $(<out) == "3 /"*/lib/psc/libpsc_monitor.so:libm.so.6 ]]
    OMP_NUM_THREADS=3 diagnose --ompnumthreads=2 -- printenv OMP_NUM_THREADS
    [[ $(<out) == 2 ]]
}

@test "a program built with AddressSanitizer starts" {
    cc -fsanitize=address -x c - -o checked <<<'int main(void) { return 42; }' || skip 'no ASan'
    ASAN_OPTIONS=detect_leaks=0 run -42 diagnose -- ./checked
}

@test "a moved copy finds its own files, through a link and under a path with spaces" {
    mkdir -p 'my tools/bin' 'my tools/lib/psc'
    cp "$PSC_BUILD/bin/psc_frontend" 'my tools/bin'
    ln -s 'my tools/bin/psc_frontend' psc_frontend
    PATH=$PWD:$PATH refuses 125 'my tools/lib/psc/psc_agent: No such file' -- true
    cp "$PSC_BUILD"/lib/psc/{psc_agent,libpsc_monitor.so} 'my tools/lib/psc'
    ./psc_frontend -- grep -q 'my tools/lib/psc/libpsc_monitor.so' /proc/self/maps
}

@test "a closed or broken standard error costs neither the status nor the report" {
    run -3 sh -c 'psc_frontend --port=1 --propfile=closed.psc -- sh -c "exit 3" 2>&-'
    mkfifo pipe
    run -3 sh -c 'exec 8<>pipe 9>pipe 8<&-
        env --default-signal psc_frontend --port=1 --propfile=broken.psc -- sh -c "exit 3" 2>&9'
    psc_report closed.psc
    psc_report broken.psc
}

# What could not be seen

@test "a program without MPI runs, and the report says that nothing was measured" {
    diagnose -- true
    holds '.run.ranks == 0'
    noted 'No process called MPI_Init'
}

@test "a static program runs, and the report names it" {
    cc -static -x c - -o fixed <<<'int main(void) { return 42; }' || skip 'no static libc'
    run -42 diagnose -- env ./fixed
    noted './fixed is statically linked'
    holds '.run.notes | any(contains("No process called")) | not'
}

# --apprun

launches_with_its_own_mpirun() {
    use_mpi "$1"
    cp "$(compile tests/programs/world_size.c)" 'world size'
    diagnose --apprun="'world size' 0 ; touch \$(touch b) >c" --mpinumprocs=2
    [[ $(<out) == 'size 2' && ! -e b && ! -e c ]]

    # Here only a library of the program needs MPI.
    "$MPICC" -shared -fPIC "$PSC_SOURCE/tests/programs/world_size.c" -o libmain.so
    cc -L. -lmain -Wl,-rpath,"$PWD" -o indirect
    diagnose --apprun='env ./indirect' --mpinumprocs=2
    [[ $(<out) == 'size 2' ]]
    holds '.run.ranks == 2 and .run.complete'
}

@test "--apprun takes Open MPI's launcher for its programs, and no shell" {
    launches_with_its_own_mpirun openmpi
}

@test "--apprun takes MPICH's launcher for its programs, and no shell" {
    launches_with_its_own_mpirun mpich
}

@test "--apprun refuses to use the launcher of another MPI" {
    use_mpi openmpi
    mkdir path
    ln -s "$(command -v "$MPIRUN")" path/mpirun
    use_mpi mpich
    program=$(compile tests/programs/world_size.c)
    run -127 env PATH="$PWD/path" "$PSC_BUILD/bin/psc_frontend" --apprun="'$program'"
    [[ ${#lines[@]} == 1 && $output == *'needs the launcher of MPICH'* ]]
}

# Signals and the time limit

# reaches_once TARGET SIGNAL: the program logs the signal once, and then the SIGUSR2 that ends it.
reaches_once() {
    kill "-$2" -- "$1"
    eventually grep -q signal out
    kill -USR2 "$frontend"
    finish
    [[ $ended_with == 0 && $(<out) == $'ready\n'"signal $(kill -l "$2")"$'\n'"signal $(kill -l USR2)" ]]
    all_are_gone
}

@test "a signal to the frontend alone is passed on once" {
    build_signal_log
    for signal in HUP INT QUIT TERM; do
        start ready -- ./signal_log
        reaches_once "$frontend" "$signal"
        noted "interrupted by signal $(kill -l "$signal")"
    done
    start ready -- ./signal_log
    reaches_once "$frontend" USR1
    holds '.run.notes | any(contains("signal")) | not'
}

@test "a signal to the whole process group is not passed on again" {
    build_signal_log
    start ready -- ./signal_log
    # Stopped, the frontend acts too late for its copy to merge with the group's.
    kill -STOP "$frontend"
    kill -INT -- "-$frontend"
    eventually grep -q signal out
    kill -CONT "$frontend"
    kill -USR2 "$frontend"
    finish
    [[ $(grep -cx 'signal 2' out) == 1 ]]
    noted 'interrupted by signal 2'
}

@test "a signal to the group reaches a program that has left the group" {
    build_signal_log
    start ready -- setsid ./signal_log
    reaches_once "-$frontend" INT
}

@test "a signal that ends a wrapper script reaches its children, unless they ignore it" {
    start ready -- sh -c 'nohup sh -c "echo \$\$ >survivor; exec sleep 60" &
        sh -c "until [ -s survivor ]; do sleep 0.01; done; echo \$\$ >child; echo ready; exec sleep 60"
        echo late'
    kill -HUP "$frontend"
    finish
    [[ $ended_with == 129 ]]
    is_gone "$(<child)"
    run ! is_gone "$(<survivor)"
    kill "$(<survivor)"
}

@test "the program outlives a killed frontend" {
    start ready -- sh -c 'echo ready; until [ -e go ]; do sleep 0.01; done; echo finished'
    kill -KILL "$frontend"
    eventually is_gone "$frontend"
    touch go
    eventually grep -q finished out
    eventually all_are_gone
}

@test "a background job that outlasts a normal end is left alone" {
    diagnose -- sh -c 'sleep 60 3>&- & echo $! >pids'
    run ! all_are_gone
    kill "$(<pids)"
}

@test "--time-limit ends the whole line, politely and then by force" {
    build_signal_log
    run -124 diagnose --time-limit=1 -- sh -c '
        (setsid sleep 60 & echo $! >>pids)
        ./signal_log & echo $! >>pids
        wait'
    [[ $(<out) == $'ready\nsignal 15' && $(wc -l <pids) == 2 ]]
    all_are_gone
    holds '.run.complete == false and .run.exit_status == 124'
    noted 'time limit'
}

@test "--time-limit does not touch a line that ends in time" {
    run -5 diagnose --time-limit=100 -- sh -c 'exit 5'
}

interrupted_runs_leave_a_partial_report() {
    use_mpi "$1"
    program=$(compile tests/programs/world_size.c)
    mkdir scratch
    export TMPDIR=$PWD/scratch
    start size -- "$MPIRUN" -n 2 "$program" forever
    kill -INT -- "-$frontend"
    finish
    eventually all_are_gone
    holds '.run.complete == false and .run.ranks == 2'

    start size -- sh -c '"$@"; echo late' sh "$MPIRUN" -n 2 "$program" forever
    kill -TERM "$frontend"
    finish
    [[ $ended_with == 143 ]]
    eventually all_are_gone
    holds '.run.complete == false and .run.ranks == 2'
    [[ -z $(find scratch ! -type d) ]]
}

@test "an interrupted Open MPI run leaves a partial report and nothing else" {
    interrupted_runs_leave_a_partial_report openmpi
}

@test "an interrupted MPICH run leaves a partial report and nothing else" {
    interrupted_runs_leave_a_partial_report mpich
}

@test "a failure status after MPI_Finalize is a normal end" {
    use_mpi mpich
    run -3 diagnose -- "$MPIRUN" -n 2 "$(compile tests/programs/world_size.c)" 3
    holds '.run.complete and .run.exit_status == 3'
}

# Saving

@test "a report path that cannot work is refused before the launch" {
    echo input >in.dat
    ln -s absent/report.psc dangling
    refuses 125 'absent/report.psc: No such file' --propfile=absent/report.psc -- touch launched
    refuses 125 'dangling: No such file' --propfile=dangling -- touch launched
    refuses 125 'Is a directory' --propfile=. -- touch launched
    refuses 125 'Not a directory' --propfile=in.dat/report.psc -- touch launched
    refuses 125 'uses that file' --propfile=in.dat -- touch launched ./in.dat
    run -125 sh -c 'psc_frontend --propfile=/dev/stdout -- echo launched >>in.dat'
    [[ $(<in.dat) == input ]]
    run -125 env -C /proc psc_frontend -- echo launched
    [[ ${#lines[@]} == 1 && $output == *'working folder'* ]]
}

@test "an old report stays whole during the run, and no other file appears" {
    mkdir work
    echo old >work/report.psc
    env -C work psc_frontend --propfile=report.psc -- sh -c 'ls -A; cat report.psc' >out 2>err
    [[ $(<out) == $'report.psc\nold' && $(ls -A work) == report.psc ]]
    [[ $(tail -1 err) == 'psc_frontend: report saved to report.psc' ]]
    psc_report work/report.psc
}

@test "a default name never replaces a file" {
    sh -c 'echo $$ >pid; echo mine >properties_MPI_$$.psc; exec psc_frontend --strategy=mpi -- true'
    [[ $(<"properties_MPI_$(<pid).psc") == mine ]]
    psc_report "properties_MPI_$(<pid)_2.psc"
}

@test "a report that cannot be saved goes to the working folder, then to TMPDIR" {
    mkdir results work scratch
    psc_frontend --propfile=results/report.psc -- rmdir results 2>err
    grep -q 'results/report.psc' err
    [[ $(tail -1 err) == "psc_frontend: report saved instead to $(echo properties_all_*.psc)" ]]
    psc_report properties_all_*.psc

    TMPDIR=$PWD/scratch env -C work psc_frontend -- rmdir ../work 2>err
    [[ $(tail -1 err) == *" $(echo "$PWD"/scratch/properties_all_*.psc)" ]]
    psc_report scratch/properties_all_*.psc
}

@test "with no room for the report the summary is printed, and success becomes 125" {
    mkdir work
    without_room() { (cd work && ulimit -f 0 && TMPDIR=$PWD psc_frontend -- "$@"); }
    run -125 without_room true
    [[ $output == *MPI_Init* && ${lines[-1]} == *'could not be saved'* && -z $(ls -A work) ]]
    run -3 without_room sh -c 'exit 3'
}

# The terminal

terminal() {
    tmux -S tmux.socket -f /dev/null "$@"
}

open_terminal() {
    command -v tmux >/dev/null || skip 'tmux is not installed'
    terminal new-session -d -x 100 -y 12 env PS1='ready> ' HISTFILE= bash --norc 3>&-
    eventually shows '^ready>'
}

enter() {
    terminal send-keys "$1" Enter
}

# All that the terminal has shown, with what has scrolled away.
screen() {
    terminal capture-pane -p -S -
}

shows() {
    screen | grep -qE -- "$1"
}

progress_is() {
    screen | tail -1 | grep -qE -- "^psc 0:0[0-9]:[0-9]{2} \\| $1"
}

has_no_progress() {
    ! shows 'psc 0:' &&
        [[ $(terminal display -p '#{e|-:#{pane_height},#{scroll_region_lower}}') == 1 ]]
}

@test "the progress line leaves the program's output and input alone, and is gone at the end" {
    cat >talk.sh <<'END'
seq -f 'line %g' 30
printf 'unfinished '
read -r answer
seq -f "$answer %g" 30
END
    open_terminal
    enter 'psc_frontend -- sh talk.sh; echo "status $?"'
    eventually progress_is 'no MPI rank yet'
    enter typed
    eventually shows '^status 0'
    has_no_progress
    diff <(screen | sed -n '2,62p') <(seq -f 'line %g' 30 && echo 'unfinished typed' &&
        seq -f 'typed %g' 30)
}

@test "Ctrl-Z, bg, fg, a resize and Ctrl-C work as without the tool" {
    build_signal_log
    open_terminal
    enter 'psc_frontend -- ./signal_log'
    eventually progress_is ''
    terminal send-keys C-z
    eventually shows Stopped
    has_no_progress
    enter 'jobs -p >job; bg; sleep 1.5; echo "slept $?"'
    eventually shows '^slept 0'
    family "$(<job)" >pids
    has_no_progress
    enter fg
    eventually progress_is ''
    terminal resize-window -x 60 -y 20
    eventually progress_is ''
    # With the keeper stopped, a second SIGINT would come too late to merge with the first.
    keeper=$(pgrep -P "$(<job)" psc_keeper)
    kill -STOP "$keeper"
    terminal send-keys C-c
    eventually shows 'signal 2'
    kill -CONT "$keeper"
    kill -USR2 "$(<job)"
    eventually shows 'report saved'
    has_no_progress
    [[ $(screen | grep -cE '^(\^C)?signal 2') == 1 ]]
}

@test "a program that does not stop for Ctrl-Z keeps the terminal" {
    open_terminal
    enter "psc_frontend -- env --ignore-signal=TSTP sed 's/^/read /;q'"
    eventually progress_is ''
    terminal send-keys C-z
    eventually shows '\^Z'
    eventually progress_is ''
    enter typed
    eventually shows 'report saved'
    shows '^read typed'
    run ! shows Stopped
}

@test "the progress line shows the ranks, their share in MPI and the top finding" {
    use_mpi mpich
    ln -s "$(compile tests/programs/world_size.c)" world_size
    open_terminal
    enter "psc_frontend -- $MPIRUN -n 2 ./world_size forever"
    eventually progress_is '2 ranks \| [0-9]+% in MPI \| WaitAtBarrier [0-9]+% in main \(world_size'
    terminal send-keys C-c
    eventually shows 'report saved'
    has_no_progress
}

@test "without a terminal there is no progress line" {
    TERM=xterm diagnose -- sleep 1.2
    run ! grep -E $'\e|psc 0:' err
}
