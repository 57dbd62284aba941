#!/usr/bin/env bats
# A new version of the bundle, changed options, and files that are in the way.
# shellcheck disable=SC2016 # the texts are for the steps' shell

load ../lib/common
load lib

setup() {
    enter_sandbox
    export CONTROL=$PWD
}

# three_steps LAST: a build, a step that reads the same patches, and one that runs LAST and works in `$2`.
three_steps() {
    [[ -e patches ]] || put patches/fix
    app <<YAML
pass_env: [CONTROL]
artifacts: {files: {path: files}, patches: {path: patches}}
steps:
  - {name: build, in: files, run: 'echo build >>"\$CONTROL/runs"; test ! -e built; cp readme built'}
  - {name: patch, uses: [patches], run: 'echo patch >>"\$CONTROL/runs"'}
  - {name: last, in: ${2:-patches}, run: 'echo last >>"\$CONTROL/runs"; $1'}
YAML
}

plain_app() {
    app <<<'artifacts: {files: {path: files, into: .}}'
}

@test "fixing the last step never redoes the first, whether it had failed or not" {
    three_steps false
    run install_app
    expect 4
    three_steps 'cat fix'
    install_app
    three_steps 'cat fix fix'
    run install_app
    expect 0 "build (done)" "last (again)"
    expect_file runs "build patch last last last"
}

@test "a changed artifact redoes the first step that uses it, and those after it" {
    three_steps true
    install_app --keep
    put patches/fix new
    three_steps true
    install_app --keep
    expect_file runs "build patch last patch last"
    put files/readme new
    three_steps true
    install_app
    expect_file runs "build patch last patch last build patch last"
}

@test "a step that reads an artifact without naming it runs again when that changes" {
    version() {
        put files/bin/tool "echo $1" && chmod +x files/bin/tool
        app <<'YAML'
artifacts: {files: {path: files, into: .}}
env: {PATH: [bin]}
steps: [{name: one, run: 'tool >"$PREFIX/result"'}]
YAML
        install_app
    }
    version one
    version two
    expect_file out/result two
}

@test "a build within the prefix sees that a source has changed" {
    put files/Makefile 'result: source; cp source result'
    for version in one two; do
        put files/source "$version"
        app <<<$'artifacts: {files: {path: files, into: src}}\nsteps: [{name: build, in: files, run: make}]'
        install_app
        expect_file out/src/result "$version"
    done
    install_app --sanity
}

@test "a failed step's tree is kept for it, unless a finished step before it runs again" {
    version() {
        put patches/fix
        app <<YAML
pass_env: [CONTROL]
artifacts: {files: {path: files}, patches: {path: patches}}
steps:
  - {name: first, uses: [patches], run: 'echo first >>"\$CONTROL/runs"; echo $1 >"\$PREFIX/base"'}
  - {name: last, in: files, run: 'test -e built || cp "\$PREFIX/base" built; cat built >>"\$CONTROL/runs"; $2'}
YAML
        run install_app
    }
    version one false
    version two false
    expect_file runs "first one first two"
    put out/.airpack/app/work/artifacts/files/built kept
    version two true
    expect 0
    version two 'true again'
    expect 0 "first (done)"
    expect_file runs "first one first two kept two"
}

@test "a build tree that is gone is built again for the step that needs it" {
    three_steps false files
    run install_app
    rm -r out/.airpack/app/work/artifacts/files
    three_steps 'cp built "$PREFIX"' files
    install_app
    expect_file runs "build patch last build patch last"
    expect_file out/built files/readme
}

@test "changed options give what a new install would, and are remembered" {
    put files/config 'mode=@MODE@'
    put extra/big
    app <<'YAML'
options: {mode: {default: big, choices: [big, small]}}
artifacts:
  files: {path: files, into: .}
  extra: {path: extra, into: share/extra, when: mode=big}
steps:
  - {name: fill, run: 'sed -i "s/@MODE@/$OPT_MODE/" "$PREFIX/config"'}
  - {name: big, when: mode=big, run: 'mkdir "$PREFIX/made"; touch "$PREFIX/made/big"'}
YAML
    install_app
    expect_equal "$(listing out)" "config made/big share/extra/big"
    run install_app --set mode=small
    expect 0 "with changed options"
    expect_equal "$(ls out)" config
    expect_file out/config mode=small
    run install_app
    expect 0 "already installed"
    install_app --sanity
}

@test "a new version removes what it lacks, and keeps what the user added or edited" {
    put files/same && put files/changes && put files/old/dropped && put files/edited && put files/edited-dropped
    put files/becomes-file/x && put files/becomes-folder && put files/lib/dropped
    ln -s ../elsewhere files/was-link
    plain_app
    mkdir elsewhere
    install_app
    put out/lib/mine && put out/edited mine && put out/edited-dropped mine
    local inode
    inode=$(stat -c '%i %z' out/same)

    rm -r files/{old,lib,edited-dropped,becomes-file,becomes-folder,was-link}
    put files/changes new && put files/becomes-file && put files/becomes-folder/x && put files/was-link/x
    plain_app
    run install_app
    expect 0 "in place of an earlier bundle"
    expect_equal "$(listing out)" "becomes-file becomes-folder/x changes edited edited-dropped lib/mine same was-link/x"
    [[ ! -e out/old && -z $(ls elsewhere) ]]
    expect_file out/changes new
    expect_file out/edited mine
    expect_equal "$(stat -c '%i %z' out/same)" "$inode"
}

@test "Python's caches go with their sources, in an upgrade and with --uninstall" {
    says() {
        env -u PYTHONDONTWRITEBYTECODE PYTHONPATH=out/lib python3 -Sc 'import Module, mine; print(Module.version)'
    }
    put files/lib/Module.py 'version = 1' && put files/lib/old/gone.py
    plain_app
    install_app
    put out/lib/mine.py pass && put out/lib/old/gone.pyc && put out/lib/old/__pycache__/gone.cpython-36.opt-1.pyc
    expect_equal "$(says)" 1
    # The same size and time, which is all that Python looks at.
    put files/lib/Module.py 'version = 2' && rm -r files/lib/old
    plain_app
    install_app
    expect_equal "$(says)" 2
    [[ ! -e out/lib/old ]]
    install_app --uninstall
    [[ $(listing out) =~ ^lib/__pycache__/mine\.[^\ ]*\.pyc\ lib/mine\.py$ ]]
}

@test "a packed cache that Python has written anew is no edit of the user's" {
    put files/a.py && put files/__pycache__/a.cpython-36.pyc one
    plain_app
    install_app
    put out/__pycache__/a.cpython-36.pyc anew && put files/__pycache__/a.cpython-36.pyc two
    plain_app
    install_app
    expect_file out/__pycache__/a.cpython-36.pyc two
    put out/__pycache__/a.cpython-36.pyc anew
    install_app --uninstall
    [[ ! -e out ]]
}

@test "a file of the user's is never overwritten, nor an edit by a new version" {
    put files/a && put files/b && put files/same
    plain_app
    put out/a mine && put out/b/inside && put out/same files/same
    run install_app
    expect 3 "2 files are in the way" "out/a (not from this bundle)" "out/b ("
    expect_equal "$(ls -A out)" $'a\nb\nsame'

    rm -r out/a out/b
    install_app
    put out/a mine && put files/a new
    plain_app
    run install_app
    expect 3 "out/a (changed since it was installed)"
    install_app --uninstall
    expect_equal "$(listing out)" "a same"
}

@test "a user's link serves as a folder only while it stays in the prefix" {
    put files/man/man1/tool.1
    plain_app
    mkdir -p out/share/man elsewhere
    ln -s ../elsewhere out/man
    run install_app
    expect 3 "out/man (a link"
    ln -sfn share/man out/man
    install_app
    expect_equal "$(listing out)" "man share/man/man1/tool.1"
    install_app --sanity
    install_app --uninstall
    expect_equal "$(find out | sort | xargs)" "out out/man out/share out/share/man"
}

@test "read-only folders and hard links bear an upgrade and --uninstall without root" {
    require_namespaces
    version() {
        put tree/locked/file "$1"
        ln tree/locked/file tree/twin
        tar -cf tree.tar --mode=a-w tree
        rm -r tree
        app <<<'artifacts: {tree: {path: tree.tar, unpack: true, strip: 1, into: .}}'
        as_user app.run --prefix out
    }
    version one
    version two
    expect_file out/twin two
    [[ out/twin -ef out/locked/file && $(stat -c %a out/locked) == 555 ]]
    as_user app.run --prefix out --uninstall
    [[ ! -e out ]]
}

@test "a copied prefix is built again, and leaves the original's work folder alone" {
    app_with_steps <<'YAML'
steps: [{name: one, run: 'echo "$PREFIX" >"$PREFIX/where"'}]
YAML
    install_app --keep --tmpdir scratch
    cp -a out copy
    installer app.run --prefix copy
    expect_file copy/where "$PWD/copy"
    installer app.run --prefix copy --uninstall
    [[ ! -e copy && -n $(ls scratch) ]]
}

@test "another --tmpdir discards the old work folder, and builds its trees again" {
    three_steps 'test -e "$CONTROL/go"' files
    run install_app --tmpdir first
    touch go
    run install_app --tmpdir second
    expect 0 "Discard      $PWD/first/airpack-app-"
    expect_file runs "build patch last build patch last"
    expect_equal "$(find first second -mindepth 1)" ""
}

@test "a new hard link gets the bundle's content, though its file was edited or removed" {
    mkdir linked && echo one >linked/a && echo two >linked/c
    pack_linked() {
        tar -cf linked.tar --sort=name --mtime=@1000000000 -C linked .
        bundle linked <<'YAML'
name: linked
artifacts: {files: {path: linked.tar, unpack: true, into: .}}
steps: [{name: prune, run: 'rm -f "$PREFIX/c"'}]
YAML
    }
    pack_linked
    installer linked.run --prefix out
    put out/a mine
    ln linked/a linked/b && ln linked/c linked/d
    pack_linked
    installer linked.run --prefix out
    expect_equal "$(cat out/{a,b,d} | xargs)" "mine one two"
}

@test "a journal of several pieces serves upgrades, and stays in proportion" {
    local deep version first
    deep=many/$(printf %0250d/%0250d 1 2)
    mkdir -p "$deep"
    for version in 1 2 3 4; do
        seq "$version" $((version + 1999)) | split -l 1 -a 3 - "$deep/"
        bundle many <<<'{name: many, artifacts: {many: {path: many, into: many}}}'
        installer many.run --prefix out
        : "${first:=$(stat -c %s out/.airpack/many/journal)}"
    done
    ((first > 1 << 20 && $(stat -c %s out/.airpack/many/journal) < 6 * first))
    diff -r many out/many
    installer many.run --prefix out --uninstall
    [[ ! -e out ]]
}
