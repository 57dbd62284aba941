#!/usr/bin/env bats
# Going on after a failure, a signal, a full disk and a reboot.

load ../lib/common
load lib

# The second step edits its tree, starts three kinds of process, and waits for the file `go`.
setup_file() {
    enter_sandbox
    put files/edited
    put files/removed
    put files/kept/source
    put lib/library
    put lib/patched
    app <<'YAML'
pass_env: [CONTROL]
artifacts:
  files: {path: files}
  lib: {path: lib, into: lib}
steps:
  - {name: first, run: 'echo first >>"$CONTROL/runs"; echo patch >"$PREFIX/lib/patched"'}
  - name: second
    in: files
    run: |
      echo second >>"$CONTROL/runs"
      if [ ! -e object ]; then
        echo edit >edited; rm removed; echo built >object
        mkdir "$PREFIX/made"; touch "$PREFIX/made/early"
      fi
      [ ! -e "$CONTROL/fail" ]
      if [ ! -e "$CONTROL/go" ]; then
        sleep 100 & echo $! >"$CONTROL/children"
        (setsid sleep 100 >/dev/null 2>&1 & echo $! >>"$CONTROL/children")
        (setsid env -i sleep 100 & echo $! >>"$CONTROL/children")
        echo $$ >>"$CONTROL/children"
        touch "$CONTROL/waiting"
      fi
      until [ -e "$CONTROL/go" ]; do sleep 0.02; done
      cat edited object kept/source >"$PREFIX/result"
      [ ! -e removed ]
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

expect_children_ended() {
    local pid
    while read -r pid; do
        has_ended "$pid" || fail "process $pid is still running" || return
    done <children
}

expect_it_goes_on() {
    rm -f fail
    touch go
    run install_app
    expect 0 "going on where it stopped" "first (done)"
    expect_file runs "first second second"
    expect_file out/result "edit built files/kept/source"
    expect_file out/lib/patched patch
    install_app --sanity
}

@test "after a failure it goes on in the tree that the step left" {
    touch fail
    run install_app
    expect 4
    expect_it_goes_on
    expect_equal "$(grep -c ==== out/.airpack/app/logs/second.log)" 2
}

@test "Ctrl-C ends every child, and the same command goes on" {
    start_and_wait
    kill -INT "$INSTALLER"
    wait_for_app
    expect 130 "interrupted in step 2 of 2 (second)" "app.run --prefix out"
    expect_children_ended
    expect_it_goes_on
}

@test "after kill -9 no child lives on, and what a user then adds stays the user's" {
    start_and_wait
    kill -9 "$INSTALLER"
    wait_for expect_children_ended
    flock out/.airpack/.lock true
    put out/mine
    put out/made/mine
    expect_it_goes_on
    install_app --uninstall
    expect_equal "$(listing out)" "made/mine mine"
}

@test "if its keeper dies too, the next run ends the children first" {
    start_and_wait
    kill_with_keeper
    run ! expect_children_ended
    # Only time tells the step's files from the user's now.
    sleep 0.4
    put out/mine
    put out/made/mine
    touch fail
    run install_app
    expect 4
    expect_children_ended
    install_app --uninstall
    expect_equal "$(listing out)" "made/mine mine"
}

@test "a hangup and a lost reader do not end the install" {
    mkfifo said
    start_app
    exec 4<said
    wait_for test -e waiting
    exec 4<&-
    kill -HUP "$INSTALLER"
    touch go
    wait "$INSTALLER"
    expect_file out/result "edit built files/kept/source"
    # Even after success, nothing is left running in the work folder.
    expect_equal "$(sed 3d children | while read -r pid; do has_ended "$pid" || echo "$pid"; done)" ""
    kill "$(sed -n 3p children)"
}

@test "a second installer is turned away while one runs" {
    start_and_wait
    run install_app
    expect 1 "another installer is at work in $PWD/out" "process $INSTALLER"
    kill "$INSTALLER"
    wait_for_app
    expect 143
    expect_file runs "first second"
}

@test "after a reboot, lost writes are mended and the steps' edits are kept" {
    touch fail
    run install_app
    lose_content out/lib/library
    lose_content out/.airpack/app/work/artifacts/files/kept/source
    reboot_host
    expect_it_goes_on
    expect_file out/lib/library lib/library
}

@test "after a reboot a finished prefix is hashed once, and a user's edit is kept" {
    touch go
    install_app
    lose_content out/lib/library
    reboot_host
    run install_app
    expect 0 "mending files after a reboot"
    expect_file out/lib/library lib/library

    put out/lib/library mine
    reboot_host
    run install_app
    expect 0 "already installed"
    expect_file out/lib/library mine
    expect_file out/.airpack/app/boot "$(cat /proc/sys/kernel/random/boot_id)"
    expect_file runs "first second"

    # As cp -p of another of the bundle's files does.
    touch -d @946684800 out/lib/library
    reboot_host
    install_app
    expect_file out/lib/library mine
}

@test "a step is recorded as done only after its output was flushed" {
    strace -V >/dev/null && strace -o /dev/null true || skip "needs strace"
    touch go
    ASAN_OPTIONS=detect_leaks=0 strace -y -s 2000 -o calls -e trace=fsync,sync,pwrite64 ./app.run --prefix out
    run grep -oE '^sync\(|^fsync\([0-9]+<.*/(result|library)>|6:second64:' calls
    [[ ${lines[0]} == fsync*/out/result\> && ${lines[1]} == 6:second64: ]]
    refute_output library $'\nsync('
}

@test "a full disk stops it with a clear cause, and it goes on once there is room" {
    require_namespaces
    app_with_steps <<'YAML'
steps:
  - {name: first, run: 'echo first >>"$PREFIX/runs"'}
  - {name: second, run: 'head -c 30000000 /dev/zero >"$PREFIX/big"'}
YAML
    on_small_disk() {
        mkdir out
        mount -t tmpfs -o size=20M none out
        install_app || echo "status $?"
        mount --options-mode ignore -o remount,size=60M out
        install_app
        echo "ran: $(xargs <out/runs)."
        install_app --uninstall
        echo "left: $(ls -A out)."
    }
    run with_mounts on_small_disk
    expect 0 "a full disk" "status 4" "ran: first." "left: ."
}

@test "killed at any moment, it still ends in a whole install that uninstalls cleanly" {
    mkdir -p files/{a,b,c}
    seq 150 | split -l 1 -a 3 - files/a/
    head -c 5000000 /dev/urandom >files/b/big
    app <<'YAML'
artifacts: {files: {path: files, into: files}, tree: {path: files}}
steps:
  - {name: one, in: tree, run: 'mkdir -p "$PREFIX/one"; cp a/aaa "$PREFIX/one"; touch built'}
  - {name: two, in: tree, run: 'cp built "$PREFIX/two"'}
env: {PATH: [bin]}
YAML
    RANDOM=7
    for _ in 1 2 3; do
        for _ in 1 2 3; do
            start_app
            wait_for test -s out/.airpack/app/journal
            sleep "$(printf 0.%03d $((RANDOM % 60)))"
            kill -9 "$INSTALLER" || true
            wait_for_app
        done
        install_app
        diff -r files out/files
        install_app --sanity
        install_app --uninstall
        expect_equal "$(listing . | grep -o 'out/[^ ]*')" ""
        rm -rf out
    done
}

@test "after unpacking stopped, a file that the user puts where it had not got to is not overwritten" {
    mkdir files
    head -c 3000000 /dev/zero >files/big
    put files/small
    app <<<'artifacts: {files: {path: files, into: .}}'
    with_small_files() { (ulimit -f 2000 && install_app); }
    [[ $(stat -c %s app.run) -lt 2000000 ]] || skip "the installer itself is too large for the limit"
    run with_small_files
    expect 1 "cannot unpack files" "out/big" "To go on"
    sleep 1.4
    put out/small mine
    run install_app
    expect 3 "1 file is in the way" "out/small (not from this bundle)"
    rm out/small
    install_app
    diff -r -x .airpack files out
}
