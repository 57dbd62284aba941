#!/usr/bin/env bats
# Inventories as files, and in the lock. rpm.bats and deb.bats install with them.

load ../lib/common
load ../lib/packages

setup_file() {
    enter_sandbox
    make_debs apt/pool <<'END'
lib 1
lib 2
lib-dev 1; Depends: lib (= 1)
lib-dev 2; Depends: lib (= 2)
END
    index_debs apt
    bundle probe <<<$'name: probe\nartifacts: {}'
    mkdir -p root/{etc,var/lib/dpkg}
    touch root/etc/debian_version
    printf 'Package: %s\nStatus: %s\nVersion: 1\nArchitecture: amd64\nMaintainer: m\nDescription: d\n%b\n' \
        lib 'hold ok installed' 'Pre-Depends: a\nDepends: b (>= 1) | c\nBreaks: d (<< 2)\nProvides: e\n' \
        gone 'deinstall ok config-files' '' >root/var/lib/dpkg/status
    AIRPACK_PACKAGE_ROOT=$PWD/root installer probe.run --inventory >host.txt
}

# build_for INVENTORY [REQUEST]
build_for() {
    package_bundle x deb "repos: ['file://$FIXTURES/apt stable main'], allow_unsigned: true, packages: [${2:-lib-dev}]" \
        ${1:+--inventory "$1"}
}

@test "an empty bundle prints the host and its packages" {
    run cat "$FIXTURES/host.txt"
    expect 0 "arch $(uname -m)" "$(getconf GNU_LIBC_VERSION)" $'\ndistro ' $'\ncpu '
    expect_equal "${lines[0]}" "airpack-inventory 1"
    expect_equal "$(sed -n '/^deb/,$p' <<<"$output")" "deb lib 1 amd64
 held
 provides e
 requires a, b (>= 1) | c
 conflicts d (<< 2)
end"
}

@test "CRLF and a BOM change nothing, and the lock needs the inventory only once" {
    build_for "$FIXTURES/host.txt"
    expect_equal "$(locked x.lock)" lib-dev_1_amd64.deb
    mv x.run first.run
    build_for ''
    cmp x.run first.run
    rm x.lock
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$FIXTURES/host.txt"; } >windows.txt
    build_for windows.txt
    cmp x.run first.run
}

@test "a lock whose keys a formatter has sorted still holds" {
    build_for "$FIXTURES/host.txt"
    jq --sort-keys . x.lock >sorted
    cp sorted x.lock
    airpack build x.yaml --locked
    airpack build x.yaml
    cmp x.lock sorted
}

@test "a changed artifact is not quietly solved without its inventory" {
    build_for "$FIXTURES/host.txt"
    run build_for '' 'lib-dev, lib'
    expect 1 "Give --inventory again" "airpack lock x.yaml --update tools"
    airpack lock x.yaml --update tools
    expect_equal "$(locked x.lock)" "lib-dev_2_amd64.deb lib_2_amd64.deb"
}

@test "a package on hold is not upgraded" {
    run build_for "$FIXTURES/host.txt" "'lib-dev >= 2'"
    expect 1 "lib-dev-2.amd64 requires lib = 2" "on hold"
}

@test "a bad inventory is refused with the cause" {
    local edit message
    while IFS='|' read -r edit message; do
        sed "$edit" "$FIXTURES/host.txt" >bad.txt
        run build_for bad.txt
        expect 1 bad.txt "$message"
    done <<'END'
$d|was cut short
1d|is not an inventory
1s/1/2/|written by a newer airpack
s/^ requires a,/&\n/|has wrapped it
/^deb/d|out of place
s/^deb lib 1/deb lib/|needs a name, a version and an architecture
/^ provides/{:more;s/e*$/&&/;/.\{5000\}/!bmore}|longer than any real one
$a end|more after the end
s/^arch .*/arch aarch64/|CPU type aarch64
s/^deb/rpm/|lists no deb packages
END
    iconv -t UTF-16 "$FIXTURES/host.txt" >bad.txt
    run build_for bad.txt
    expect 1 UTF-16
}
