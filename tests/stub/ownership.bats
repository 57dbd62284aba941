#!/usr/bin/env bats
# Whose is a file that appears in the prefix? A wrong answer would let --uninstall remove a user's work.
# shellcheck disable=SC2016 # the texts are for the step's shell

load ../lib/common
load lib

# The step runs the file `script`, if there is one, and waits for the file `go`.
setup_file() {
    enter_sandbox
    put files/lib/config
    app <<'YAML'
pass_env: [CONTROL]
artifacts: {files: {path: files, into: .}}
steps:
  - name: build
    run: |
      cd "$PREFIX"
      touch made
      [ ! -e "$CONTROL/script" ] || . "$CONTROL/script"
      touch "$CONTROL/waiting"
      until [ -e "$CONTROL/go" ]; do sleep 0.02; done
YAML
}

setup() {
    enter_sandbox
    cp "$FIXTURES/app.run" .
    export CONTROL=$PWD
}

teardown() {
    touch go
}

fail_once() {
    put script false
    run install_app
    expect 4
    rm script
}

finish() {
    touch go
    wait_for_app
    expect 0
}

expect_uninstall_leaves() {
    run install_app --uninstall
    expect 0 Kept "$PWD/out/${1%% *}"
    expect_equal "$(listing out)" "$1"
}

@test "a folder from before the install that is moved in during a step stays, and stops a repack until it is touched" {
    put data/set/one
    sleep 0.02
    start_and_wait
    mv data out/
    finish
    run install_app --repack built.run
    expect 1 "not known whose" "  data" "touch them"
    touch out/data
    install_app --repack built.run
    expect_uninstall_leaves data/set/one
}

@test "so does a single file, where the system knows when it was made" {
    put thesis
    [[ -z ${OLD_KERNEL-} && $(stat -c %W thesis) != 0 ]] || skip "needs files' birth times"
    sleep 0.02
    start_and_wait
    mv thesis out/lib/
    finish
    expect_uninstall_leaves lib/thesis
}

@test "a user's file stays the user's when it is renamed during a step, or moves with its folder" {
    fail_once
    put out/draft && put out/lib/mine && put out/results/one
    put script 'mv lib lib.old'
    start_and_wait
    mv out/draft out/final
    mv out/results out/results.1
    finish
    expect_uninstall_leaves "final lib.old/mine results.1/one"
}

@test "another user's file stays, unless only root's step could have put it there" {
    put probe && chown 4321 probe || skip "needs root"
    put script 'mkdir -m 1777 open; mkdir -m 775 untarred; touch untarred/file; chown -R 4321 untarred'
    start_and_wait
    put out/open/theirs && chown 4321 out/open/theirs
    finish
    expect_uninstall_leaves open/theirs
}

@test "an edit between two runs stays the user's, though the next step touches the file and is killed" {
    fail_once
    put out/lib/config mine
    put script 'chmod -R go-w .'
    start_and_wait
    kill -9 "$INSTALLER"
    wait_for_app
    flock out/.airpack/.lock true
    expect_uninstall_leaves lib/config
}

@test "what comes after a crash is never the step's: not while its log still grows, nor after a reboot" {
    start_and_wait
    kill_with_keeper
    sleep 0.4
    put out/mine
    echo late >>out/.airpack/app/logs/build.log
    reboot_host
    touch go
    install_app
    expect_uninstall_leaves mine
}

@test "nor after a run that could not write its record" {
    start_and_wait
    kill_with_keeper
    sleep 0.4
    put out/mine
    strace -o /dev/null true || skip "needs strace"
    ASAN_OPTIONS=detect_leaks=0 run strace -o /dev/null -P "$PWD/out/.airpack/app/journal" \
        -e inject=pwrite64:error=ENOSPC ./app.run --prefix out
    expect 1 "journal"
    expect_uninstall_leaves mine
}

@test "Ctrl-Z pauses the step, and what comes meanwhile is the user's" {
    is_stopped() { grep -q '^State:.T' "/proc/$1/status"; }
    put script 'echo $$ >"$CONTROL/step"; trap "echo more >>made; touch late" EXIT'
    set -m # a process group of its own, as in a terminal
    start_and_wait
    set +m
    kill -TSTP "$INSTALLER"
    wait_for is_stopped "$INSTALLER"
    is_stopped "$(cat step)"
    put out/mine
    kill -CONT "$INSTALLER"
    finish
    [[ -e out/late ]]
    expect_uninstall_leaves mine
}
