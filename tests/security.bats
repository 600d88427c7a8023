#!/usr/bin/env bats
# The tool is closed by default. Each guard is tried while a run goes on, which ends unharmed and
# with a whole report. Runs that use TCP are in a private cluster.
load helpers
load scenario

setup_file() {
    prepare_scenarios security.bash
    start cluster silent_crowd
}

teardown_file() {
    wait
}

@test "on one host, no process of the tool has a network socket" {
    happens here one_host
}

@test "nor under --force-localhost, though the launch line names another host" {
    happens cluster forced_to_localhost
}

@test "another user is turned away from every local socket" {
    happens here another_user
}

@test "garbage and oversized frames close a local connection" {
    happens here local_garbage
}

@test "a TLS client is refused without the key, with a wrong one, and below TLS 1.3" {
    happens cluster wrong_keys
}

@test "garbage closes a TCP connection, as does an oversized frame from a holder of the key" {
    happens cluster bad_frames
}

@test "the key is in no command line, output or report" {
    happens cluster key_stays_secret
}

@test "connections that never authenticate are limited in number and in time" {
    await silent_crowd
}
