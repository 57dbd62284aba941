#!/usr/bin/env bats
# -x, --target and --only.

load ../lib/common
load lib

setup_file() {
    enter_sandbox
    put files/a/plain
    put 'files/back\slash'
    put $'files/new\nline'
    put 'files/"é" $x'
    ln -s a/plain files/link
    mkdir data
    head -c 300000 /dev/urandom >data/noise
    app <<'YAML'
artifacts:
  files: {path: files, into: somewhere}
  data: {path: data}
steps: [{name: never, run: 'touch "$PREFIX/ran"'}]
YAML
}

setup() {
    enter_sandbox
    cp "$FIXTURES/app.run" .
}

@test "every artifact lands in a folder of its name, with a list for sha256sum" {
    run installer app.run --noexec
    expect 0 "Extracted 2 artifacts"
    expect_equal "$(LC_ALL=C ls -A app)" $'SHA256SUMS\ndata\nfiles'
    diff -r --no-dereference app/files "$FIXTURES/files"
    cd app
    expect_equal "$(sha256sum -c --strict SHA256SUMS | grep -c ': OK$')" 5
}

@test "it can be repeated, and adds what is missing" {
    installer app.run --only files --target out
    [[ ! -e out/data ]]
    put out/files/mine
    rm -r out/files/a
    installer app.run -x --only data --target out
    expect_equal "$(wc -l <out/SHA256SUMS)" 5
    installer app.run -x --target out
    expect_file out/files/a/plain files/a/plain
    expect_file out/files/mine out/files/mine
    run installer app.run -x --target out
    expect 0 "Already extracted"
}

@test "it overwrites nothing of the user's, and follows no link" {
    for name in files/a/plain SHA256SUMS data; do
        put "out/$name" mine
        run installer app.run -x --target out
        expect 1 "out/$name exists" "Nothing was changed"
        expect_equal "$(listing out)" "$name"
        expect_file "out/$name" mine
        rm -r out
    done
    mkdir -p out/files elsewhere
    ln -s ../../elsewhere out/files/a
    run installer app.run -x --target out
    expect 1 "out/files/a exists"
    expect_equal "$(listing elsewhere)" ""
}

@test "--only saves an intact artifact from a damaged bundle" {
    flip_byte app.run -100000
    truncate -s -10 app.run
    run installer app.run -x --only data --target out
    expect 2 data
    [[ ! -e out ]]
    run installer app.run -x --only files --target out
    expect 0
    diff -r --no-dereference out/files "$FIXTURES/files"
}

@test "an unknown name after --only lists the known ones" {
    run installer app.run -x --only file
    expect 1 "no artifact 'file'" "files, data"
}

@test "a file system that holds no links is named as the cause" {
    strace -o /dev/null true || skip "needs strace"
    put linked/file && ln -s file linked/link
    bundle linked <<<'{name: linked, artifacts: {linked: {path: linked}}}'
    ASAN_OPTIONS=detect_leaks=0 run strace -f -o /dev/null -e 'inject=/^symlink:error=EPERM' ./linked.run --target on-fat
    expect 1 "cannot make the link" "hold no links"
}
