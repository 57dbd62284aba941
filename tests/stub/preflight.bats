#!/usr/bin/env bats
# Requirements, the work folder and licences.

load ../lib/common
load lib

tool() {
    put "tools/$1" $'#!/bin/sh\n'"$2"
    chmod +x "tools/$1"
}

@test "one report lists every problem with its fix, and nothing is written" {
    require_namespaces
    app_with_steps <<'YAML'
target: {glibc: "2.999"}
requires:
  commands: [no-such-tool, "bash<2"]
  cpu: [warp9]
  distro: ["centos<2", haiku]
  root: true
  memory: 900T
  driver: {version: ">=99999"}
  disk: {work: 800T, prefix: 700T}
  plain_paths: true
  checks: [{run: 'echo no header; false', message: install zlib-devel}]
steps: [{name: one, run: 'true'}]
YAML
    for flag in --accept --dry-run; do
        run as_user app.run --prefix 'a b' "$flag"
        expect 3 "12 problems" "glibc 2.999 or newer" "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" \
            "no-such-tool is missing" "bash <2 is needed" warp9 "centos<2 or haiku" "sudo sh ./app.run --prefix 'a b'" \
            "of memory is needed" "NVIDIA driver >=99999" "no folder to build in" "The disk of $PWD/a b has" \
            "cannot bear the spaces" "no header" "Fix: install zlib-devel" "Nothing was changed"
        expect_equal "$(grep -c 'Fix: ' <<<"$output")" 12
        [[ ! -e 'a b' ]]
    done
    run --separate-stderr as_user app.run --prefix 'a b' --json
    expect_equal "$(jq 'select(.event == "problem" and .what and .fix)' -c <<<"$output" | wc -l)" 12
}

@test "warn only warns, when applies, and what the bundle installs is not missing" {
    put files/bin/brought
    app <<'YAML'
options: {gpu: {default: "yes", choices: ["yes", "no"]}}
target: {glibc: "2.12"}
requires:
  commands: [brought, built, {name: nvcc-99, when: gpu=yes}]
  cpu: [sse2]
  driver: {version: ">=99999", warn: true}
artifacts: {files: {path: files, into: .}}
steps: [{name: one, run: 'true', provides: [built]}]
env: {PATH: [bin]}
YAML
    run install_app
    expect 3 "1 problem" nvcc-99 "only when gpu=yes"
    run install_app --set gpu=no
    expect 0 "Warning: An NVIDIA driver" Installed
}

@test "versions are read as real programs print them" {
    tool gcc 'echo "gcc-4.8 (Ubuntu 16.04-5.4.0) 5.4.0 20160609"'
    tool nvcc 'echo "Copyright (c) 2005-2016 NVIDIA"; echo "Cuda compilation tools, release 8.0, V8.0.61"'
    # shellcheck disable=SC2016
    tool java '[ "$1" = -version ] && echo "openjdk version \"1.8.0_144\"" >&2'
    tool perl 'echo "This is perl 5, version 10, subversion 1 (v5.10.1) built for x86_64-linux"'
    app_with_steps <<<'requires: {commands: ["gcc>=4.8,<6", "nvcc==8.0", "java==1.8", "perl==5.10.1"]}'
    PATH=$PWD/tools:$PATH
    run install_app --dry-run
    expect 3 "which has $PWD/tools/nvcc" "--pass-env PATH"
    run install_app --dry-run --pass-env PATH
    expect 0
    tool gcc 'echo "gcc (GCC) 6.1.0 20160427 (Red Hat 6.1.0-1)"'
    run install_app --dry-run --pass-env PATH
    expect 3 "1 problem" "tools/gcc is 6.1.0"
}

@test "CentOS 6 is recognised without os-release, and the NVIDIA driver's version is read" {
    require_namespaces
    [[ -d /proc/driver ]] || skip "the kernel has no /proc/driver"
    app_with_steps <<<'requires: {distro: ["rhel>=6.5,<7"], driver: {version: ">=375.26"}}'
    put etc/redhat-release 'CentOS release 6.10 (Final)'
    put driver/nvidia/version 'NVRM version: NVIDIA UNIX x86_64 Kernel Module  384.81  Sat Sep  2 02:43:11 PDT 2017'
    on_centos() {
        mount --bind etc /etc
        mount --bind driver /proc/driver
        install_app --dry-run
    }
    run with_mounts on_centos
    expect 0
    sed -i s/6.10/6.4/ etc/redhat-release
    sed -i s/384.81/367.48/ driver/nvidia/version
    run with_mounts on_centos
    expect 3 "runs centos 6.4" "has 367.48"
}

@test "the work folder moves to a place with room where programs run" {
    require_namespaces
    app_with_steps <<'YAML'
requires: {disk: {work: 20M}}
steps: [{name: one, run: 'cp /bin/true "$TMPDIR"; "$TMPDIR/true"; echo "$TMPDIR" >"$PREFIX/used"'}]
YAML
    on_poor_disks() {
        mkdir out
        mount -t tmpfs -o size=15M none out
        [[ $PWD == /var/tmp/* ]] || mount -t tmpfs -o size=1M none /var/tmp
        mount -t tmpfs -o noexec none "$TMPDIR"
        install_app --tmpdir "$TMPDIR" || echo "status $?"
        install_app
        echo "used $(cat out/used)"
    }
    run with_mounts on_poor_disks
    expect 0 "$TMPDIR does not let programs run" "status 3" "used $HOME/airpack-app-"
    expect_equal "$(ls -A "$HOME")" ""
}

@test "room that is only wished for gives a warning, and steers the work folder of an upgrade too" {
    app_with_steps <<'YAML'
requires: {disk: {work: 800T, prefix: 700T, warn: true}}
steps: [{name: one, run: 'true'}]
YAML
    run install_app
    expect 0 "may run out of room" "The disk of $PWD/out has" "Installed"
    require_namespaces
    for version in one two; do
        app_with_steps <<YAML
requires: {disk: {work: 20M}}
steps: [{name: first, run: 'true'}, {name: $version, run: 'head -c 18M /dev/zero >big'}]
YAML
        mv app.run "$version.run"
    done
    upgrade_on_small_disk() {
        mount -t tmpfs -o size=15M none out
        installer one.run --prefix out
        installer two.run --prefix out
    }
    run with_mounts upgrade_on_small_disk
    expect 0 "first (done)" "two: done"
}

@test "--tmpdir is obeyed, shared without collision, and left as it was" {
    app_with_steps <<'YAML'
steps: [{name: one, run: 'echo "$TMPDIR" >"$PREFIX/used"'}]
YAML
    put scratch/mine
    installer app.run --prefix first --tmpdir scratch --keep
    installer app.run --prefix second --tmpdir scratch
    [[ $(cat first/used) == "$PWD"/scratch/* && $(cat second/used) == "$PWD"/scratch/* ]]
    [[ -d $(cat first/used) && ! -e $(cat second/used) ]]
    installer app.run --prefix first --uninstall
    expect_equal "$(ls -A scratch)" mine
}

@test "a prefix that cannot be written, or is too small for the files, is a problem" {
    require_namespaces
    mkdir files small locked
    head -c 300000 /dev/zero >files/big
    app <<<'artifacts: {files: {path: files, into: .}}'
    chmod 555 locked
    run as_user app.run --prefix locked/app
    expect 3 "Cannot write in $PWD/locked"
    ln -s unmounted/disk link
    run installer app.run --prefix link/app --dry-run
    expect 3 "$PWD/link is a link to a folder that is not there"
    on_small_disk() {
        mount -t tmpfs -o size=100k none small
        installer app.run --prefix small/app
    }
    run with_mounts on_small_disk
    expect 3 "The disk of $PWD/small/app has" "is needed"
}

@test "a licence must be accepted, once, and only where its artifact applies" {
    put eula.txt 'Terms of use.'
    app <<'YAML'
options: {gpu: {default: "yes"}}
artifacts: {files: {path: files, into: ., license: eula.txt, when: gpu=yes}}
YAML
    mkfifo silent
    run install_app <>silent
    expect 3 "licence must be accepted" --accept
    run installer app.run -x <>silent
    expect 3 --accept
    [[ ! -e out && ! -e app ]]
    run installer app.run --licenses
    expect 0 "Terms of use."
    install_app --set gpu=no
    expect_equal "$(listing out)" ""
    install_app --set gpu=yes --accept
    install_app --set gpu=no
    install_app --set gpu=yes
    expect_equal "$(listing out)" readme
}
