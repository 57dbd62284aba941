#!/usr/bin/env bats
# The deb kind, installed by the real apt into a root of its own.

load ../lib/common
load ../lib/server
load ../lib/packages

setup_file() {
    enter_sandbox
    make_gpg_key vendor ed25519
    make_gpg_key stranger ed25519
    make_debs site/apt/pool <<'END'
libc6 2.36-1
libc6 2.36-2
libc6-dev 2.36-1; Depends: libc6 (= 2.36-1)
libc6-dev 2.36-2; Depends: libc6 (= 2.36-2)
libc6-i386 2.36-1; Depends: libc6 (= 2.36-1)
libc6-i386 2.36-2; Depends: libc6 (= 2.36-2)
libc6-dbg 2.36-2; Depends: libc6 (= 2.36-2)
bcc 1; Provides: c-compiler
gcc 4:12+b1; Provides: c-compiler; Depends: libc6 (>= 2.36); Recommends: manual
manual 1
perl 5; Multi-Arch: allowed
builder 1; Depends: gcc | c-compiler; Pre-Depends: perl:any
rival 1; Conflicts: perl; Replaces: perl
broken 1; Depends: libgone (>= 2)
END
    local name
    for name in expired bare; do cp -r site/apt "site/$name"; done
    index_debs site/apt vendor
    index_debs site/expired vendor 'Valid-Until: Sat, 01 Jan 2000 00:00:00 UTC'
    (cd site/bare && apt-ftparchive packages --no-sha256 --no-sha512 pool | gzip >Packages.gz)
    cp -r site/apt site/detached
    rm site/detached/dists/stable/InRelease
    with_keys gpg -q -u =vendor --detach-sign -o site/detached/dists/stable/Release{.gpg,}
    cp -r site/apt site/forged
    sed -i 's/^Origin: Example/Origin: Forgery/' site/forged/dists/stable/InRelease
    cp -r site/apt site/doubled
    with_keys gpg -q -u =stranger --clearsign <site/apt/dists/stable/Release |
        cat - site/apt/dists/stable/InRelease >site/doubled/dists/stable/InRelease
    stop_key_agent
    start_server site
    export KEYS="keys: [$SERVER/vendor.asc]"
    export REPOS="repos: [['$SERVER/gone stable main', '$SERVER/apt stable main']], $KEYS"
    package_bundle builder deb "$REPOS, packages: [builder]"
    package_bundle dev deb "$REPOS, packages: [libc6-dev]" 2>dev.log
}

teardown_file() {
    stop_servers
}

# host_with NAME_VERSION...
host_with() {
    enter_root
    (cd "$FIXTURES/site/apt/pool" && as_root dpkg --root "$AIRPACK_PACKAGE_ROOT" --log /dev/null -i "${@/%/.deb}")
}

installed() {
    # shellcheck disable=SC2016 # dpkg's variables
    dpkg-query --admindir root/var/lib/dpkg -W -f '${Package}_${Version}\n' | xargs
}

@test "apt installs the closure: first alternatives, no recommendations" {
    enter_root
    run install_bundle "$FIXTURES/builder.run"
    expect 0
    expect_equal "$(installed)" "builder_1 gcc_4:12+b1 libc6_2.36-2 perl_5"
    run jq -r '.artifacts.tools.files[] | "\(.purl) \(.license)"' "$FIXTURES/builder.lock"
    expect 0 "pkg:deb/example/gcc@4:12%2Bb1?arch=amd64 MIT"
}

@test "the install fails with one file taken out, or altered" {
    enter_root
    installer "$FIXTURES/builder.run" --target "out of the way"
    local tools="out of the way/tools"
    flip_byte "$tools/packages/perl_5_amd64.deb" -9
    run as_root sh "$tools/install"
    expect 100 "Hash Sum mismatch"
    rm "$tools/packages/perl_5_amd64.deb"
    run as_root sh "$tools/install"
    expect 100 perl_5_amd64.deb "File not found"
    expect_equal "$(installed)" ""
}

@test "with signed_index the target follows each package back to the vendor's signature" {
    enter_root
    package_bundle x deb "repos: ['$SERVER/apt stable main', '$SERVER/detached stable main'], $KEYS,
        packages: [perl], signed_index: true"
    installer x.run --target out
    cp -r out/tools altered
    sed -i "s/^SHA256: .*/SHA256: $(sha256_of x.run)/" altered/plans/1/Packages
    run as_root sh altered/install
    expect 3 "No signed list has a package with that digest"
    cp "$FIXTURES/site/forged/dists/stable/InRelease" altered/index/1
    run as_root sh altered/install
    expect 3 "has no valid signature"
    install_bundle x.run
    expect_equal "$(installed)" perl_5
}

@test "an upgrade of glibc is listed, needs consent, and takes its companions along" {
    host_with libc6_2.36-1 libc6-i386_2.36-1
    expect_equal "$(locked "$FIXTURES/dev.lock")" \
        "libc6-dev_2.36-2_amd64.deb libc6-i386_2.36-2_amd64.deb libc6_2.36-2_amd64.deb"
    grep -E 'tools: 1 package \([1-9].*\) only in case the target must upgrade' "$FIXTURES/dev.log"
    run install_bundle "$FIXTURES/dev.run" --dry-run
    expect 3 "upgrade libc6 2.36-2" "upgrade libc6-i386 2.36-2" --allow-upgrade
    local command="unshare -r $FIXTURES/dev.run --prefix $PWD/prefix --tmpdir $TMPDIR"
    run script -qec "$command" /dev/null <<<n
    expect 1 "Make them?" "not installed"
    expect_equal "$(installed)" "libc6_2.36-1 libc6-i386_2.36-1"
    run script -qec "$command" /dev/null <<<$'y\ny'
    expect 0
    expect_equal "$(installed)" "libc6_2.36-2 libc6-dev_2.36-2 libc6-i386_2.36-2"
}

@test "what a companion newly needs comes along, and so do the companions of what that upgrades" {
    make_debs new/pool <<'END'
libc6 2.36-2; Breaks: locales (<< 2.36-2)
libc6-dev 2.36-2; Depends: libc6 (= 2.36-2)
locales 2.36-2
nscd 2.36-2; Depends: libc6 (>= 2.36-2), libc6 (<< 2.36-2.1~), fresh | stale, libcap (>= 1.0-2), zlib (>= 1), gone | fresh
fresh 1; Depends: deeper
stale 1; Provides: fresh
deeper 1
libcap 1.0-2
libcap-bin 1.0-2; Depends: libcap (= 1.0-2)
zlib 1.2-1
zlib-dev 1.2-1; Depends: zlib (= 1.2-1)
END
    make_debs old <<'END'
locales 2.36-1
nscd 2.36-1; Depends: libc6 (<< 2.36-1.1~)
libcap 1.0-1
libcap-bin 1.0-1; Depends: libcap (= 1.0-1)
END
    index_debs new
    host_with libc6_2.36-1
    as_root dpkg --root root --log /dev/null -i old/*.deb
    package_bundle x deb "repos: ['file://$PWD/new stable main'], allow_unsigned: true, packages: [libc6-dev]"
    install_bundle x.run --allow-upgrade
    expect_equal "$(installed)" \
        "deeper_1 fresh_1 libc6_2.36-2 libc6-dev_2.36-2 libcap_1.0-2 libcap-bin_1.0-2 locales_2.36-2 nscd_2.36-2 zlib_1.2-1"
    expect_equal "$(locked x.lock | wc -w)" 9
}

@test "an install that was cut off goes on" {
    enter_root
    as_root dpkg --root root --log /dev/null --unpack "$FIXTURES/site/apt/pool/gcc_12+b1.deb"
    touch root/var/lib/dpkg/updates/0000
    install_bundle "$FIXTURES/builder.run"
    expect_equal "$(grep -c 'install ok installed' root/var/lib/dpkg/status)" 4
}

@test "nothing is removed, and an inventory tells so at the build" {
    host_with perl_5
    package_bundle x deb "$REPOS, packages: [rival]"
    run install_bundle x.run
    expect 3 "remove perl 5" "never downgraded or removed"
    installer x.run --inventory >host.txt
    run airpack lock x.yaml --inventory host.txt
    expect 1 "for host.txt" "rival-1.amd64 conflicts with perl"
}

@test "a bundle for an inventory holds only what that host lacks, and says so on another" {
    host_with libc6_2.36-1 bcc_1 perl_5
    installer "$FIXTURES/dev.run" --inventory >host.txt
    package_bundle x deb "$REPOS, packages: [builder, libc6-dev, perl]" --inventory host.txt
    expect_equal "$(locked x.lock)" "builder_1_amd64.deb libc6-dev_2.36-1_amd64.deb"
    install_bundle x.run
    expect_equal "$(installed)" "bcc_1 builder_1 libc6_2.36-1 libc6-dev_2.36-1 perl_5"
    rm -r root prefix
    enter_root
    run install_bundle x.run
    expect 3 "The inventory had perl" "--inventory FILE"
}

@test "a build from the lock reads no metadata and gives the same bytes" {
    cp "$FIXTURES"/builder.{yaml,lock} .
    forget_requests
    airpack build builder.yaml --locked
    cmp builder.run "$FIXTURES/builder.run"
    expect_equal "$(requests dists)" 0
}

@test "a Release must be signed by one of the keys" {
    run package_bundle x deb "repos: ['$SERVER/forged stable main'], $KEYS, packages: [perl]"
    expect 2 "InRelease: its signature does not match"
    run package_bundle x deb "repos: ['$SERVER/doubled stable main'], $KEYS, packages: [perl]"
    expect 2 "more than one signed text"
    run package_bundle x deb "repos: ['$SERVER/apt stable main'], keys: [$SERVER/stranger.asc], packages: [perl]"
    expect 2 "which is not among \`keys\`"
    run package_bundle x deb "repos: ['$SERVER/bare ./'], $KEYS, packages: [perl]"
    expect 1 allow_unsigned
    package_bundle x deb "repos: ['$SERVER/bare ./'], allow_unsigned: true, packages: [perl]"
    expect_equal "$(locked x.lock)" perl_5_amd64.deb
}

@test "plain http will do for a signed Release that has not expired" {
    export http_proxy=$SERVER
    local far=http://repo.invalid keys
    keys="keys: [{url: $far/vendor.asc, sha256: $(sha256_of "$FIXTURES/site/vendor.asc")}]"
    package_bundle x deb "repos: ['$far/apt stable main'], $keys, packages: [perl]"
    run package_bundle y deb "repos: ['$far/expired stable main'], $keys, packages: [perl]"
    expect 2 "its Release expired"
    run package_bundle y deb "repos: ['$far/apt stable main'], allow_unsigned: true, packages: [perl]"
    expect 1 allow_http
}

@test "mistakes are explained" {
    run package_bundle x deb "$REPOS, packages: [broken]"
    expect 1 "nothing provides libgone >= 2 needed by broken-1.amd64"
    run package_bundle x deb "repos: ['$SERVER/apt stable contrib'], $KEYS, packages: [perl]"
    expect 1 "no amd64 packages in contrib. Its components are: main"
    run package_bundle x deb "repos: ['deb $SERVER/apt stable main'], $KEYS, packages: [perl]"
    expect 1 'leave out the word "deb"'
    run package_bundle x deb "repos: ['$SERVER/apt stable main'], keys: [$SERVER/bare/Packages.gz], packages: [perl]"
    expect 1 "is not an OpenPGP public key"
}
