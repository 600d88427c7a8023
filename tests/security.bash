# The scenarios of security.bats. Each visits only sockets that processes of its own launch hold.
GARBAGE=000000104745542f20485454502f312e310d0a0d0a
LARGEST_FRAME=04000000
OVERSIZED_FRAME=04000001

# THROUGH is a command to run it with. The system's Python is one that any user can run.
visitor() {
    ${THROUGH-} /usr/bin/python3 -I - "$@" <"$PSC_SOURCE/tests/programs/failures/visitor.py"
}

# is ANSWER COMMAND...
is() {
    local answer
    answer=$("${@:2}")
    [[ $answer == "$1" ]] || ! echo "$answer, not $1: ${*:2}"
}

# sockets_of PID SS_OPTION...: in its own network namespace.
sockets_of() {
    ${TESTBED:+nsenter --target "$1" --net} ss -Hnp "${@:2}" | grep -F "pid=$1," || true
}

local_addresses() {
    sockets_of "$1" -lx | awk '$5 ~ /^@psc-/ { print $1 ":" $5 }'
}

all_local_addresses() {
    local pid
    for pid in $(tool any); do local_addresses "$pid"; done
}

# The frontend has two, and each agent one.
find_local_addresses() {
    mapfile -t ADDRESSES < <(all_local_addresses)
    ((${#ADDRESSES[@]} == 8))
}

another_user() {
    local address nobody="setpriv --reuid=65534 --regid=65534 --clear-groups"
    $nobody true 2>/dev/null || { echo "no right to become another user" && exit 77; }
    hold_tree
    within 30 find_local_addresses
    for address in "${ADDRESSES[@]}"; do
        is open visitor visit "$address" 0.3
        THROUGH=$nobody is closed visitor visit "$address" 20
    done
    run_ends_whole
}

local_garbage() {
    local address
    hold_tree
    within 30 find_local_addresses
    for address in "${ADDRESSES[@]}"; do
        is closed visitor visit "$address" 20 "$GARBAGE"
        is closed visitor visit "$address" 20 "$OVERSIZED_FRAME"
    done
    run_ends_whole
}

port_of() {
    sockets_of "$1" -lt | awk '{ sub(/.*:/, "", $4); print $4 }' | grep .
}

# at_each_port COMMAND: for the frontend, a relay and a leaf, with PID and PORT set.
at_each_port() {
    local kind
    hold_tree
    for kind in frontend relay leaf; do
        PID=$(tool "$kind" | sed -n 1p)
        within 30 port_of "$PID"
        PORT=$(port_of "$PID")
        "$1"
    done
    run_ends_whole
}

run_key() {
    tr '\0' '\n' <"/proc/$(tool leaf | sed -n 1p)/environ" | sed -n 's/^OMPI_PSC_KEY=//p' | grep .
}

in_hex() {
    od -An -v -tx1 | tr -d ' \n'
}

# secret_for NAME: what the listener of that name asks for.
secret_for() {
    printf %s "$1" |
        openssl dgst -sha256 -binary -mac HMAC -macopt "hexkey:$(run_key | base64 -d | in_hex)" | in_hex
}

own_secret() {
    secret_for "$(local_addresses "$PID" | sed -n 's/^u_str:@//p')"
}

# tls_visit SECONDS HEX [OPTION...]: prints "refused", "closed" or "open".
tls_visit() {
    local status=0
    basenc --base16 -d <<<"${2^^}" >sent
    timeout "$1" nsenter --target "$PID" --net openssl s_client -brief -ign_eof \
        -connect "127.0.0.1:$PORT" "${@:3}" <sent >/dev/null 2>tls.log || status=$?
    if ((status == 124)); then
        echo open
    elif grep -q 'CONNECTION ESTABLISHED' tls.log; then
        echo closed
    elif grep -q 'SSL alert number' tls.log; then
        echo refused
    else
        cat tls.log
    fi
}

try_keys() {
    is refused tls_visit 20 ''
    is refused tls_visit 20 '' -tls1_2 -psk_identity psc -psk "$(own_secret)"
    is refused tls_visit 20 '' -psk_identity psc -psk "$(secret_for another)"
    is closed tls_visit 20 "$GARBAGE" -psk_identity psc -psk "$(own_secret)"
}

try_frames() {
    THROUGH="nsenter --target $PID --net" is closed visitor visit "tcp:$PORT" 4 "$GARBAGE"
    is open tls_visit 1 "$LARGEST_FRAME" -psk_identity psc -psk "$(own_secret)"
    is closed tls_visit 20 "$OVERSIZED_FRAME" -psk_identity psc -psk "$(own_secret)"
}

wrong_keys() {
    at_each_port try_keys
}

bad_frames() {
    at_each_port try_frames
}

silent_crowd() {
    hold_tree
    within 30 has_tree_links
    is "256 0" visitor crowd "tcp:$(port_of "$FRONTEND")" 300 256
    run_ends_whole
}

# Once both relays and no others are on the line, no agent is among the strangers.
has_tree_links() {
    [[ $(sockets_of "$FRONTEND" -t | wc -l) == 2 ]]
}

has_no_network_socket() {
    local pid
    within 60 all_ranks_are ready
    within 30 has 6 agent
    for pid in $(tool any); do is "" sockets_of "$pid" -atuw; done
    # The launcher has some, so they would be seen.
    [[ -n $(sockets_of "$(ps -o pid= --ppid "$(tool keeper)" | tr -d ' ')" -atuw) ]]
    run_ends_whole
}

one_host() {
    launch_tree "$SLEEPER" "$ROUNDS" "$HALF_WAY"
    has_no_network_socket
}

forced_to_localhost() {
    launch --force-localhost --maxcluster=1 --maxfan=2 -- \
        "$MPIRUN" -H head:4,node1:2 -n "$RANKS" "$SLEEPER" "$ROUNDS" "$HALF_WAY"
    has_no_network_socket
}

key_stays_secret() {
    launch --explain -- "$MPIRUN" -H node1:2,node2:2 -n "$RANKS" "$SLEEPER" "$ROUNDS" "$HALF_WAY"
    within 60 all_ranks_are ready
    within 30 has 2 leaf
    { run_key && run_key | base64 -d | in_hex; } >key
    grep -qaFf key "/proc/$(<ready.0)/environ"
    cat /proc/[0-9]*/cmdline >commands 2>/dev/null || true
    grep -qa 'psc_agent.host' commands
    run_ends_whole
    is "" eval 'grep -laiFf key commands out err report.psc report.json || true'
}
