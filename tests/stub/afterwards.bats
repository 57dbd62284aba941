#!/usr/bin/env bats
# --sanity and --uninstall.

load ../lib/common
load lib

setup_file() {
    enter_sandbox
    put files/lib/library && put files/etc/config && put files/scaffold && put files/patched
    app <<'YAML'
pass_env: [BREAK]
artifacts: {files: {path: files, into: .}}
steps:
  - name: build
    run: |
      cd "$PREFIX"
      mkdir -p bin share/doc
      echo tool >bin/tool
      echo text >share/doc/undeclared
      ln -s tool bin/alias
      echo patch >>patched
      rm scaffold
    creates: [bin]
    check: 'test -w "$HOME"; test -z "${BREAK-}" || { echo it broke; false; }'
env: {PATH: [bin]}
YAML
}

setup() {
    enter_sandbox
    cp "$FIXTURES/app.run" .
}

@test "--sanity checks files and reruns checks, without the .run file too" {
    run install_app --sanity
    expect 1 "not installed in $PWD/out"
    install_app
    run install_app --sanity
    expect 0 "Check of build: passed" "is sound"
    rm app.run
    BREAK=1 run installer out/.airpack/app/installer --sanity
    expect 4 "check of step build" "it broke"
    put out/mine
    rm out/bin/alias
    lose_content out/lib/library
    put out/bin/tool other
    run installer out/.airpack/app/installer --sanity
    expect 2 "-x --target DIR" "missing: bin/alias" "changed: lib/library" "changed: bin/tool" "3 missing or changed"
    expect_equal "$(ls -A "$TMPDIR")" ""
}

@test "--uninstall removes all that was made, without the .run file" {
    installer app.run --prefix deep/er/out
    rm app.run
    run installer deep/er/out/.airpack/app/installer
    expect 1 "holds no files"
    run installer deep/er/out/.airpack/app/installer --uninstall --dry-run
    expect 0 "out/share/doc/undeclared"
    run installer deep/er/out/.airpack/app/installer --uninstall
    expect 0 "Removed app"
    expect_equal "$(ls -A)" ""
}

@test "--uninstall keeps what the user added or edited, and follows no link" {
    mkdir out
    install_app
    put out/bin/mine && put out/data/mine && put out/etc/config mine
    mkdir out/share/empty
    mv out/lib elsewhere
    ln -s ../elsewhere out/lib
    run install_app --uninstall
    expect 0 "Kept" "$PWD/out/etc/config"
    expect_equal "$(listing out)" "bin/mine data/mine etc/config lib"
    [[ -d out/share/empty && ! -e out/share/doc && ! -e out/.airpack && -e elsewhere/library ]]
    run install_app --uninstall
    expect 1 "not installed"
}

@test "what a user adds or edits between two runs does not become a step's" {
    app <<'YAML'
artifacts: {files: {path: files, into: .}}
steps: [{name: one, run: 'cd "$PREFIX"; test -e mine; echo more >>mine; touch made; chmod -R go-w .'}]
YAML
    run install_app
    expect 4
    put out/mine && put out/folder/mine && put out/readme mine
    install_app
    install_app --uninstall
    expect_equal "$(listing out)" "folder/mine mine readme"
}

@test "in a prefix with other files, only what was unpacked or declared goes, and outside changes are named" {
    put out/bin/other && put out/activate mine
    sed 's/^    creates: .*/&\n    changes: [installs a kernel module]/' "$FIXTURES/app.yaml" | tail -n +2 >manifest
    cp -r "$FIXTURES/files" .
    app <manifest
    run install_app
    expect 0 "installs a kernel module" ". $PWD/out/activate-app"
    run install_app --uninstall
    expect 0 "left as they are" "installs a kernel module (step build)"
    expect_equal "$(listing out)" "activate bin/other share/doc/undeclared"
    expect_file out/activate mine
}

@test "two bundles share a prefix, and each removes only its own" {
    install_app
    put other/lib/other
    bundle other <<<'{name: other, artifacts: {other: {path: other, into: .}}, env: {A: b}}'
    installer other.run --prefix out
    install_app --uninstall
    expect_equal "$(listing out)" "activate-other lib/other modulefiles/other"
    installer other.run --prefix out --sanity
}

@test "a file that two bundles bring outlasts the first one's upgrade and removal" {
    mkdir one two
    echo same | tee {one,two}/common >/dev/null
    echo own >one/own
    bundle first <<<'{name: first, artifacts: {a: {path: one, into: lib}}}'
    bundle second <<<'{name: second, artifacts: {a: {path: two, into: lib}}}'
    installer first.run --prefix shared
    installer second.run --prefix shared
    rm one/common
    airpack build first.yaml
    installer first.run --prefix shared
    [[ -f shared/lib/common ]]
    installer first.run --prefix shared --uninstall
    expect_equal "$(ls shared/lib)" common
    installer second.run --prefix shared --sanity
}

@test "files at every depth of a deep tree are checked and removed" {
    local folder=deep
    for _ in {1..20}; do
        mkdir -p "$folder"/{a,ab}
        echo "$folder" | tee "$folder"/{0,ab/file,z} >/dev/null
        folder+=/a
    done
    bundle deep <<<'{name: deep, artifacts: {deep: {path: deep, into: deep}}}'
    installer deep.run --prefix nested
    run installer deep.run --prefix nested --sanity
    expect 0 "101 checked, 0 missing"
    installer deep.run --prefix nested --uninstall
    [[ ! -e nested ]]
}

@test "--sanity does not call a moved install sound" {
    install_app
    mv out moved
    run installer app.run --prefix moved --sanity
    expect 1 "was moved from $PWD/out"
}

@test "--sanity tells damage from what it may not read, and from Python's rewritten caches" {
    require_namespaces
    put files/private/key && put files/secret && put files/__pycache__/m.cpython-36.pyc
    app <<<'artifacts: {files: {path: files, into: .}}'
    install_app
    sleep 0.02
    put out/__pycache__/m.cpython-36.pyc rewritten
    run install_app --sanity
    expect 0 "rewritten or removed, as happens in use: 1" "is sound"
    chmod 0 out/private out/secret
    run as_user app.run --prefix out --sanity
    chmod 755 out/private
    expect 1 "may not read 2 files" "0 missing or changed"
}

@test "Ctrl-C during a check of --sanity leaves no temporary folder" {
    app_with_steps <<'YAML'
pass_env: [SLOW]
steps: [{name: slow, run: 'true', check: '[ -z "${SLOW-}" ] || { touch "$SLOW"; sleep 60; }'}]
YAML
    install_app
    SLOW=$PWD/checking start_app --sanity
    wait_for test -e checking
    kill "$INSTALLER"
    wait_for_app
    expect 143
    expect_equal "$(ls -A "$TMPDIR")" ""
}

@test "a damaged record names the way out, which works" {
    app <<<'artifacts: {files: {path: files, into: .}}'
    install_app
    put out/.airpack/app/journal "this was once a journal"
    run install_app
    expect 1 "not a journal" "remove that file and install again"
    rm out/.airpack/app/journal
    install_app
}

@test "--uninstall keeps an edit that has the bundle's size and time, and its --dry-run says so" {
    install_app
    touch -r out/etc/config before
    put out/etc/config files/etc/CONFIG
    touch -r before out/etc/config
    run install_app --uninstall --dry-run
    expect 0 "out/lib/library" "Would stay, as it was changed since the install: etc/config"
    refute_output out/etc/config
    install_app --uninstall
    expect_equal "$(listing out)" etc/config
}
