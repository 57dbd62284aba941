#!/usr/bin/env bats
# Makes each write, rename and allocation fail in turn. `make test` takes every disk call and a sample of
# the allocations; `make test-faults` takes them all.
load ../lib/common
load ../lib/server

setup_file() {
    enter_sandbox
    mkdir -p www tree/sub
    seq 1000 >tree/sub/numbers
    ln tree/sub/numbers tree/again
    ln -s sub tree/link
    tar -czf www/tree.tar.gz tree
    head -c 4200K /dev/zero >tree/two-blocks
    start_server www
    bundle m --level 1 <<END
name: m
artifacts:
  remote: {url: "$SERVER/tree.tar.gz", unpack: true, strip: 1}
  local: {path: $PWD/tree, into: lib}
steps:
  - {name: copy, in: remote, run: cp again "\$PREFIX/copy", creates: [copy]}
env: {PATH: [bin]}
END
}

teardown_file() {
    stop_servers
}

# each_fault VARIABLE STRIDE MESSAGE ATTEMPT: calls ATTEMPT with the fault at one call after another. It runs
# the faulty program through `strike`, and then checks what is left and that the next run succeeds.
each_fault() {
    local turn failures=0
    for ((turn = 1; ; turn += ${FAULT_STRIDE:-$2})); do
        rm -rf run mark && mkdir run
        FAULT=$1=$turn MESSAGE=$3 "$4" || fail "with $1=$turn: $(cat said)" || return
        [[ -e mark ]] || break
        ((struck_status == 0)) || failures=$((failures + 1))
    done
    ((failures > 10)) || fail "only $failures runs failed"
}

strike() {
    struck_status=0
    env "$FAULT" FAULT_MARK="$PWD/mark" "$@" >said 2>&1 || struck_status=$?
    ((struck_status == 0)) || { ((struck_status == 1)) && grep -qiE "$MESSAGE" said; } || fail "status $struck_status"
}

attempt_build() {
    local command=(build run/m.yaml -o run/m.run --cache run/store --level 1 -j 1)
    cp "$FIXTURES/m.yaml" run
    echo old >run/m.run
    strike faulty-airpack "${command[@]}" || return
    if ((struck_status)); then
        [[ $(head -c 4 run/m.run) == old && ! -e run/m.lock ]] || fail "the failed build changed its files" || return
        airpack "${command[@]}" >>said 2>&1 || return
    fi
    cmp run/m.run "$FIXTURES/m.run" && cmp run/m.lock "$FIXTURES/m.lock" && cmp run/m.run.sha256 "$FIXTURES/m.run.sha256" &&
        expect_equal "$(find run -name '*.partial')" ""
}

attempt_install() {
    local install=("$FIXTURES/m.run" --prefix run/prefix -j 1)
    strike faulty-stub run/none "${install[@]}" || return
    "${install[@]}" >>said 2>&1 && cmp run/prefix/copy "$FIXTURES/tree/again" &&
        diff -r --no-dereference run/prefix/lib "$FIXTURES/tree" && [[ -s run/prefix/activate ]]
}

need_own_malloc() {
    [[ $BUILD != */sanitize ]] || skip "the sanitizers replace malloc themselves"
}

@test "a build bears a failure of any write or rename" {
    each_fault FAULT_DISK 1 "no space left" attempt_build
}

@test "a build bears a failure of any allocation" {
    need_own_malloc
    each_fault FAULT_MEMORY 149 "memory" attempt_build
}

@test "an install bears a failure of any write or rename" {
    each_fault FAULT_DISK 1 "no space left" attempt_install
}

@test "an install bears a failure of any allocation" {
    need_own_malloc
    each_fault FAULT_MEMORY 149 "memory" attempt_install
}
