#!/usr/bin/env bats
# airpack as users get it: the last commit, from a clone, from `make dist` and from `make deb`.
load ../lib/common
load lib/debian

requirements() {
    git -C "$ROOT" rev-parse HEAD >/dev/null 2>&1 || skip "needs a git checkout"
}

setup_file() {
    meets_requirements || return 0
    enter_sandbox
    unset BUILD WERROR
    git clone -q "file://$ROOT" clone
    # shellcheck disable=SC2088 # as zsh passes it
    make -s -C clone -j"$(nproc)" install HOME="$PWD" PREFIX='~/from-clone'
    make -s -C clone deb dist
    mv clone/build/airpack[-_]*.{deb,tar.gz} .
    rm -rf clone
}

# The main job, with the airpack that is installed below the given folder.
does_main_job() {
    local airpack=$1/bin/airpack
    cp -r "$1/share/doc/airpack/examples/hello" .
    "$airpack" build hello/hello.yaml
    "$airpack" verify hello.run
    ./hello.run --prefix installed --set name=package
    grep -q package installed/share/greeting.txt
    run "$airpack" check tf-r1.3-centos6
    expect 0 "$(realpath "$1")/share/airpack/manifests/tf-r1.3-centos6.yaml is valid"
}

@test "installed from a clone, airpack does its main job" {
    does_main_job "$FIXTURES/from-clone"
}

@test "the source archive installs with DESTDIR, and uninstalls" {
    tar -xf "$FIXTURES"/airpack-*.tar.gz
    local make=(make -s -C airpack-*/ -j"$(nproc)" CFLAGS=-O0 STUB_CFLAGS=-O0 DESTDIR="$PWD/staged" PREFIX=/usr)
    "${make[@]}" install
    does_main_job staged/usr
    "${make[@]}" uninstall
    expect_equal "$(find staged -type f)" ""
}

@test "the Debian package installs in a fresh root, with its man pages and completion" {
    fresh_debian root
    cp "$FIXTURES"/airpack_*.deb root/tmp/airpack.deb
    run in_fresh_debian root <<'END'
apt-get update -qq && apt-get install -qqy --no-install-recommends /tmp/airpack.deb man-db >/dev/null
cd /tmp && airpack init tool && airpack build tool.yaml && ./tool.run && airpack list
man airpack && man airpack-manifest && man airpack-fleet && man airpack-stacks
for page in /usr/share/man/man?/airpack*; do MANWIDTH=80 man --warnings -l "$page" 2>&1 >/dev/null; done
. /usr/share/bash-completion/completions/airpack
COMP_WORDS=(airpack build --off) COMP_CWORD=2 && _airpack airpack --off build && echo "completed: ${COMPREPLY[*]}"
COMP_WORDS=(airpack build tf-r) && _airpack airpack tf-r build && echo "completed: ${COMPREPLY[*]}"
END
    expect 0 "Installed tool" "make offline installers" "The manifest" "on many hosts" "Shipped stacks" \
        "completed: --offline" "completed: tf-r1.3-centos6"
    refute_output "table wider" "troff:"
}

@test "the README's two commands work in a fresh root" {
    fresh_debian root
    tar -C root/tmp -xf "$FIXTURES"/airpack-*.tar.gz
    run in_fresh_debian root <<'END'
apt-get update -qq && apt-get install -qqy --no-install-recommends make >/dev/null
cd /tmp/airpack-*/
make demo
make test
END
    expect 0 "Hello, world" " passed, 0 failed"
}
