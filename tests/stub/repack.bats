#!/usr/bin/env bats
# --repack. The second host is the same folder, once the first install has been moved to `first`.

load ../lib/common
load lib

repack() {
    installer app.run --prefix out --repack built.run "$@"
}

install_built() {
    [[ -e first ]] || mv out first
    installer built.run "$@"
}

# Every path with its type, mode, link count, target and, but for folders and the installer's files, time.
describe_tree() {
    (cd "$1" && find . -mindepth 1 -name .airpack -prune -o -type d -printf '%P %m\n' -o \
        -printf '%P %y %m %n %l %Ts\n' | LC_ALL=C sort)
}

expect_same_as_first() {
    expect_equal "$(describe_tree out)" "$(describe_tree first)"
    diff -r --no-dereference -x .airpack first out
}

# `installer`, on a CPU with these flags.
on_cpu() {
    echo "flags : $1" >cpuinfo
    unshare --map-root-user --mount sh -c 'mount --bind cpuinfo /proc/cpuinfo && exec "$@"' sh \
        ${OLD_KERNEL:+old_kernel} "./$2" "${@:3}"
}

@test "the second host gets the prefix as the install left it, and builds nothing" {
    put files/source
    put data/kept && put data/edited && put data/removed && put data/shared && put data/sub/mode
    ln -s kept data/link
    app <<'M'
artifacts: {files: {path: files}, data: {path: data, into: share/data}}
steps:
  - name: build
    in: files
    run: |
      echo built >>"$PREFIX/../runs" && echo object >source.o
      cd "$PREFIX" && mkdir -p bin empty locked && echo 'echo hello' >bin/hello && chmod 750 bin/hello
      ln bin/hello bin/hard && ln -s hello bin/soft && ln -s /nowhere dangling && : >nothing
      touch -d @1234567890 bin/hello && echo x >locked/file && chmod 555 locked
      cd share/data && echo more >>edited && rm removed && ln shared ../shared && echo new >sub/new
      chmod 600 sub/mode && touch -d @1000000000 sub/mode && chmod 700 sub && chmod 750 .
    check: bin/hello && echo checked >>../runs
M
    install_app -q --keep
    put out/mine && put out/bin/mine
    run repack
    expect 0 "Wrote built.run"
    refute_output Warning
    rm out/mine out/bin/mine
    sha256sum -c built.run.sha256
    airpack verify built.run
    run installer built.run --list
    refute_output source mine .log journal

    run install_built
    expect 0 "build (only its check)"
    expect_same_as_first
    expect_file runs "built checked checked"
    run installer built.run --info --json
    expect 0 "\"repacked_from\":$(installer app.run --info --json | jq .bundle)"
    run installer built.run
    expect 0 "already installed"
    run installer out/.airpack/app/installer --sanity
    expect 0 "Check of build: passed"
    installer built.run --uninstall
    [[ ! -e out ]]
    chmod -R u+w first
}

@test "large files keep their content, and blocks that nothing needs stay behind" {
    mkdir files
    for name in a b c; do head -c 5M /dev/urandom >files/$name; done
    put files/small
    app <<'M'
artifacts: {files: {path: files, into: .}}
steps: [{name: build, run: 'cd "$PREFIX" && rm b && head -c 2M /dev/urandom >new'}]
M
    install_app -q
    run repack --split 8M
    expect 0 " files)"
    (($(cat built.run built.run.0* | wc -c) - $(stat -c %s "$BUILD/stub.padded") < 14 << 20))
    sha256sum -c built.run.sha256
    mv built.run.001 part
    run install_built
    expect 2 built.run.001
    mv part built.run.001
    install_built -q
    expect_same_as_first
}

@test "each_host steps run again, from their artifacts and not from their output, and resume" {
    put packages/one && put files/conf "name:"
    app <<'M'
artifacts: {files: {path: files, into: etc}, packages: {path: packages}}
steps:
  - name: setup
    run: |
      cd "$PREFIX" && test -e ../ready && cp "$ARTIFACTS/packages/one" ../system
      mkdir -p host && cp ../ready host/id && cat ../ready >>etc/conf
    each_host: true
    changes: [installs packages]
  - {name: build, run: 'echo built >"$PREFIX/host/built"', check: test -e host/id}
M
    put ready first-host
    install_app -q
    run repack
    expect 0
    refute_output Warning
    run installer built.run --list
    expect 0 packages/one host/built
    refute_output host/id
    rm ready system
    run install_built
    expect 4 "(setup) failed"
    put ready second-host
    run install_built
    expect 0 "going on where it stopped"
    expect_file system packages/one
    expect_file out/host/id second-host
    expect_file out/etc/conf "name: second-host"
}

@test "it tells, on both hosts, of changes and build trees that do not travel" {
    app_with_steps <<'M'
steps:
  - {name: make, in: files, run: 'touch module.ko "$PREFIX/../driver"', changes: [loads a driver]}
  - {name: load, in: files, run: 'test -e module.ko && echo a >"$PREFIX/both"', each_host: true}
  - {name: odd, run: 'cd "$PREFIX" && echo b >>both && mkfifo pipe && touch tool && chmod u+s tool'}
M
    install_app -q
    run repack
    expect 0 "make is not each_host" "loads a driver" "--each-host make" "without what the step make wrote" \
        "a later step changed them" both set-user-ID pipe tool
    run install_built --dry-run
    expect 0 "loads a driver"
    mv first out
    run repack --each-host nothing
    expect 1 "no step 'nothing'"
    run repack --each-host make
    expect 0
    refute_output "loads a driver" "wrote in it"
    rm driver
    install_built -q
    [[ -e driver ]]
}

@test "it refuses an install that is absent, unfinished, changed, moved, busy or another's" {
    put files/unpacked
    app <<'M'
artifacts: {files: {path: files, into: .}}
steps:
  - name: build
    run: cd "$PREFIX" && test -e ../ready && mkdir __pycache__ && echo 1 | tee a b __pycache__/a.pyc
M
    run repack
    expect 1 "is not installed"
    run -4 install_app
    run repack
    expect 1 "is not finished"
    touch ready && install_app -q
    run installer app.run --prefix out --repack ./app.run
    expect 1 "this bundle itself"
    run flock out/.airpack/.lock ./app.run --prefix out --repack built.run
    expect 1 "another installer"
    cp -a out moved
    run installer app.run --prefix moved --repack built.run
    expect 1 "was moved"

    echo 2 | tee out/a out/unpacked out/__pycache__/a.pyc && rm out/b
    run repack
    expect 2 "changed: a" "missing: b" "changed: unpacked"
    refute_output a.pyc
    expect_equal "$(find . -maxdepth 1 -name '*built*')" ""
    cp moved/{a,b,unpacked} out
    repack -q
    run installer built.run --repack again.run
    expect 1 "repacked already"
    app <<<'artifacts: {files: {path: files}}'
    run repack
    expect 1 "another bundle"
}

@test "it never writes over the base of the update that it runs from" {
    app <<<'artifacts: {files: {path: files, into: .}}'
    cp app.run old.run && cp app.run kept.run
    put files/new
    app <<<'artifacts: {files: {path: files, into: .}}'
    airpack diff old.run app.run -o update.run
    installer update.run --base old.run --prefix out -q
    run installer update.run --base old.run --prefix out --repack old.run
    expect 1 "or its base"
    cmp old.run kept.run
    installer update.run --base old.run --prefix out --repack built.run -q
    install_built -q
    expect_same_as_first
}

@test "in a prefix with other files, what a step made without declaring it stops the repack" {
    put out/theirs
    app_with_steps <<'M'
steps: [{name: build, run: 'cd "$PREFIX" && touch declared undeclared', creates: [declared]}]
M
    install_app -q
    run repack
    expect 1 undeclared "empty folder"
    refute_output theirs
    rm out/undeclared
    repack -q
    install_built -q
    expect_equal "$(listing out)" declared
}

@test "the prefix, the options, glibc and the licences hold on the second host" {
    put eula "the terms"
    app <<'M'
options: {size: {default: small}}
artifacts: {files: {path: files, license: eula}}
steps:
  - {name: build, run: 'echo "$OPT_SIZE" >"$PREFIX/size"', check: 'grep -qx "$OPT_SIZE" size'}
  - {name: other, run: "false", check: "false", when: size=small, each_host: true}
env: {SIZE: $OPT_SIZE}
M
    install_app -q --accept --set 'size=very "large"'
    repack -q
    run install_built --accept --prefix elsewhere
    expect 3 "was built for $PWD/out"
    run install_built --accept --set size=small
    expect 1 'was built with size=very "large"'
    run install_built
    expect 3 "licence must be accepted (eula)"
    expect_equal "$(installer built.run --info --json | jq -r .recipe.target.glibc)" \
        "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)"
    install_built -q --accept
    cmp first/activate out/activate
}

@test "--info shows a requirement without its each_host" {
    app_with_steps <<<'requires: {commands: [{name: perl, each_host: true}]}'
    run installer app.run --info
    expect 0 perl
    refute_output true
}

@test "only the requirements of the result block the second host" {
    for name in compiler interpreter checker marked; do put "tools/$name" && chmod +x "tools/$name"; done
    touch header gpu
    app_with_steps <<M
requires:
  commands: [compiler, interpreter, checker, {name: marked, each_host: true}]
  memory: 1M
  disk: {work: 1M}
  checks:
    - {run: test -e $PWD/header, message: add the header}
    - {run: test -e $PWD/gpu, message: add a GPU, each_host: true}
env: {PATH: [$PWD/tools]}
steps:
  - name: build
    run: cd "\$PREFIX" && mkdir bin && echo '#!/usr/bin/env interpreter' >bin/tool && chmod +x bin/tool
    check: command -v checker
M
    install_app -q
    repack -q
    expect_equal "$(installer built.run --info --json | jq -c '.recipe.requires | keys')" '["checks","commands"]'
    mv tools away && rm header gpu
    run install_built
    expect 3 "4 problems" interpreter checker marked "add a GPU"
    refute_output compiler
    mv away tools && rm tools/compiler && touch gpu
    run install_built
    expect 0 Warning "add the header"
}

@test "a native build needs the CPU features of the host that built it" {
    require_namespaces
    app_with_steps <<'M'
options: {flags: {default: -O2}, log: {default: quiet}}
steps: [{name: build, run: 'touch "$PREFIX/program"; if [[ $OPT_LOG == loud ]]; then echo cc -march=nat"ive"; fi'}]
M
    local setting
    for setting in flags=-march=native log=loud flags=-O2; do
        rm -rf first out
        on_cpu "vmx avx avx2 fma" app.run --prefix out -q --set $setting
        on_cpu avx app.run --prefix out -q --repack built.run
        mv out first
        run on_cpu "avx" built.run --dry-run
        expect "$([[ $setting == flags=-O2 ]] && echo 0 || echo 3)" "was built on: avx2 fma."
    done
    mv first out && repack -q --cpu same && repack -q --cpu any --repack any.run && mv out first
    run -3 on_cpu avx built.run --dry-run
    run -0 on_cpu "avx avx2 fma" built.run --dry-run
    run -0 on_cpu "" any.run --dry-run
    refute_output Warning
}

@test "the repacked bundle also installs over the build that it came from" {
    app_with_steps <<<'steps: [{name: build, run: '\''echo built >"$PREFIX/file"'\'', check: test -s file}]'
    install_app -q
    repack -q
    run installer built.run
    expect 0 "in place of an earlier bundle"
    installer built.run --sanity
    expect_file out/file built
}

@test "--repack replaces an earlier repack, and no other file" {
    app <<<'artifacts: {files: {path: files, into: .}}'
    install_app
    cp app.run older.run && put notes
    for name in older.run notes; do
        run install_app --repack $name
        expect 1 "would overwrite $name"
    done
    cmp app.run older.run && expect_file notes notes
    run install_app --repack missing/built.run
    expect 1 "a folder that exists"
    install_app --repack again.run
    install_app --repack again.run
}
