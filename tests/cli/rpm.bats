#!/usr/bin/env bats
# The rpm kind, installed by the real dnf into a root of its own.

load ../lib/common
load ../lib/server
load ../lib/packages

setup_file() {
    enter_sandbox
    make_gpg_key vendor
    make_gpg_key elder dsa1024
    make_rpms site/base x86_64 <<'END'
glibc 2.12-1; Provides: libc.so.6()(64bit)
glibc-devel 2.12-1; Requires: glibc = 2.12-1
nscd 2.12-1; Requires: glibc = 2.12-1
zlib 1.2-1; Requires: libc.so.6()(64bit)
shell 4.1-1; /bin/shell
words 3-1; /usr/share/dict/words
cpp 9.0-1
old-editor 1-1
compiler-with-a-name-so-long-that-the-table-wraps 4.8-1; Requires(pre): /bin/shell; Requires: /usr/share/dict/words, cpp >= 1:4, (zlib or nothing)
broken 1-1; Requires: half
half 1-1; Requires: libgone.so.1
END
    make_rpms site/updates x86_64 <<'END'
glibc 2.12-2; Provides: libc.so.6()(64bit)
glibc-devel 2.12-2; Requires: glibc = 2.12-2
nscd 2.12-2; Requires: glibc = 2.12-2
cpp 1:4.8-1
zlib 1.2-2; Requires: libc.so.6()(64bit)
editor 2-1; Obsoletes: old-editor
END
    make_rpms site/updates i686 <<<$'glibc 2.12-2; Provides: libc.so.6\ncpp 1:4.8-1'
    make_rpms site/loose x86_64 <<<'loose 1-1; Requires: zlib'
    sign_rpms elder site/base/*/*
    sign_rpms vendor site/updates/*/*
    createrepo_c -q --no-database --checksum sha1 site/base
    createrepo_c -q --no-database --general-compress-type xz site/updates
    createrepo_c -q --no-database site/loose
    with_keys gpg -q -u =vendor --armor --detach-sign site/updates/repodata/repomd.xml
    stop_key_agent
    start_server site
    export KEYS="keys: [$SERVER/vendor.asc, $SERVER/elder.asc]"
    export REPOS="repos: [[$SERVER/gone, $SERVER/base], $SERVER/updates], $KEYS"
    export COMPILER=compiler-with-a-name-so-long-that-the-table-wraps
    package_bundle compiler rpm "$REPOS, packages: [$COMPILER]"
    package_bundle devel rpm "$REPOS, packages: [glibc-devel]"
}

teardown_file() {
    stop_servers
}

root_rpm() {
    HOME=/root as_root rpm --root "$PWD/root" "$@"
}

# host_with FOLDER/NAME-VERSION-RELEASE...
host_with() {
    enter_root
    local name files=()
    for name; do
        files+=("$FIXTURES/site/${name%/*}/x86_64/${name#*/}.x86_64.rpm")
    done
    root_rpm -i --nosignature "${files[@]}" 2>/dev/null
}

installed() {
    root_rpm -qa --qf '%{NAME}-%{VERSION}-%{RELEASE}\n' | grep -v gpg-pubkey | sort | xargs
}

@test "dnf installs the closure into an empty root: files, epochs, alternatives, old and new metadata" {
    enter_root
    run install_bundle "$FIXTURES/compiler.run"
    expect 0
    expect_equal "$(installed)" "$COMPILER-4.8-1 cpp-4.8-1 glibc-2.12-2 shell-4.1-1 words-3-1 zlib-1.2-2"
    run jq -r '.artifacts.tools.files[] | "\(.purl) \(.license)"' "$FIXTURES/compiler.lock"
    expect 0 "pkg:rpm/example/cpp@4.8-1?arch=x86_64&epoch=1 MIT"
}

@test "the install fails with one file taken out, and under another key" {
    enter_root
    installer "$FIXTURES/compiler.run" --target out
    mv out/tools/packages/words-3-1.x86_64.rpm .
    run as_root sh out/tools/install
    expect 1 words-3-1
    mv words-3-1.x86_64.rpm out/tools/packages
    rm out/tools/keys/key-2
    run as_root sh out/tools/install
    expect 1 "GPG check FAILED"
    expect_equal "$(installed)" ""
}

@test "an upgrade of glibc is listed, needs consent, and takes nscd along" {
    host_with base/glibc-2.12-1 base/nscd-2.12-1
    installer "$FIXTURES/devel.run" --inventory >host.txt
    package_bundle x rpm "$REPOS, packages: ['glibc >= 2.12-2']" --inventory host.txt
    expect_equal "$(locked x.lock)" "glibc-2.12-2.x86_64.rpm nscd-2.12-2.x86_64.rpm"
    expect_equal "$(locked "$FIXTURES/devel.lock")" \
        "glibc-2.12-2.i686.rpm glibc-2.12-2.x86_64.rpm glibc-devel-2.12-2.x86_64.rpm nscd-2.12-2.x86_64.rpm"
    run install_bundle "$FIXTURES/devel.run" --accept
    expect 3 "upgrade glibc 2.12-2" "upgrade nscd 2.12-2" --allow-upgrade "Nothing was changed"
    [[ ! -e prefix && -z $(ls "$TMPDIR") ]]
    run install_bundle "$FIXTURES/devel.run" --allow-upgrade
    expect 0
    expect_equal "$(installed)" "glibc-2.12-2 glibc-devel-2.12-2 nscd-2.12-2"
}

@test "what a companion newly needs comes along, and what only another package of the host makes needed" {
    make_rpms new x86_64 <<'END'
glibc 2.13-1; Provides: libc.so.6()(64bit); Requires: (gconv if nscd)
glibc-devel 2.13-1; Requires: glibc = 2.13-1
nscd 2.13-1; Requires: glibc = 2.13, (libaudit.so.1 and /bin/cap)
audit 1-1; Provides: libaudit.so.1; Requires: deeper
cap 1-1; /bin/cap
deeper 1-1
gconv 1-1
END
    createrepo_c -q --no-database new
    host_with base/glibc-2.12-1 base/nscd-2.12-1
    package_bundle x rpm "repos: ['file://$PWD/new'], allow_unsigned: true, packages: [glibc-devel]"
    install_bundle x.run --allow-upgrade
    expect_equal "$(installed)" "audit-1-1 cap-1-1 deeper-1-1 gconv-1-1 glibc-2.13-1 glibc-devel-2.13-1 nscd-2.13-1"
}

@test "with inventories, each host gets the -devel package of its own release" {
    host_with updates/glibc-2.12-2
    installer "$FIXTURES/devel.run" --inventory >new.txt
    rm -r root
    host_with base/glibc-2.12-1
    installer "$FIXTURES/devel.run" --inventory >old.txt
    package_bundle both rpm "$REPOS, packages: [glibc-devel, glibc]" --inventory old.txt --inventory new.txt
    expect_equal "$(locked both.lock)" "glibc-devel-2.12-1.x86_64.rpm glibc-devel-2.12-2.x86_64.rpm"
    run install_bundle both.run
    expect 0
    expect_equal "$(installed)" "glibc-2.12-1 glibc-devel-2.12-1"
}

@test "what is installed stays, unless a version is asked for; nothing is downgraded or silently replaced" {
    host_with base/glibc-2.12-1 base/zlib-1.2-1 updates/cpp-4.8-1 base/old-editor-1-1
    package_bundle same rpm "$REPOS, packages: [zlib, 'cpp>=1:4']"
    run install_bundle same.run
    expect 0
    package_bundle newer rpm "$REPOS, packages: ['zlib >= 1.2-2', editor]"
    run install_bundle newer.run
    expect 3 "upgrade zlib 1.2-2" "replace old-editor.x86_64 by editor"
    package_bundle older rpm "$REPOS, packages: ['cpp = 9.0']"
    run install_bundle older.run
    expect 3 "downgrade cpp 9.0-1" "never downgraded"
    expect_equal "$(installed)" "cpp-4.8-1 glibc-2.12-1 old-editor-1-1 zlib-1.2-1"
}

@test "yum 3.2's table is understood, and its demand for an i686 twin is met" {
    enter_root
    installer "$FIXTURES/compiler.run" --target out
    mkdir bin
    cat >bin/dnf <<'END'
#!/bin/sh
case $* in
*cpp-4.8-1.i686*) ;;
*) echo "Error: Protected multilib versions: 1:cpp-4.8-1.x86_64 != 1:cpp-4.4-1.i686" && exit 1 ;;
esac
printf '%s\n' ' Package     Arch    Version    Repository       Size' '=====' Installing: \
    ' a-long-name' '             x86_64  4.8-1      airpack-signed   1 k' '     replacing  old.noarch 1-1' '' \
    'Updating for dependencies:' ' cpp         i686    1:4.8-1    airpack-signed   1 k' \
    ' openssl     x86_64  1.0.1e-58.el6_10' '                                airpack-signed   1 k' '' \
    'Transaction Summary' '=====' 'Install       1 Package(s)' 'Is this ok [y/N]: Exiting on user Command'
exit 1
END
    chmod +x bin/dnf
    PATH=$PWD/bin:$PATH run as_root sh out/tools/install --dry-run
    expect 0
    expect_equal "$output" "install a-long-name 4.8-1
! replace old.noarch by a-long-name
upgrade cpp 1:4.8-1
! upgrade openssl 1.0.1e-58.el6_10"
}

@test "an inventory's i686 twin is upgraded in step" {
    printf '%s\n' 'airpack-inventory 1' 'arch x86_64' 'rpm cpp 4.4-1 '{x86_64,i686} end >host.txt
    package_bundle x rpm "$REPOS, packages: ['cpp >= 1:4']" --inventory host.txt
    expect_equal "$(locked x.lock)" "cpp-4.8-1.i686.rpm cpp-4.8-1.x86_64.rpm"
}

@test "what the administrator has excluded stays out" {
    enter_root
    printf '[main]\nexclude=kernel*\n  words\n[other]\n' >root/etc/yum.conf
    run install_bundle "$FIXTURES/compiler.run"
    expect 3 "do not fit this host" words-3-1 "exclude"
}

@test "a build from the lock reads no metadata and gives the same bytes" {
    cp "$FIXTURES"/compiler.{yaml,lock} .
    forget_requests
    airpack build compiler.yaml --locked
    cmp compiler.run "$FIXTURES/compiler.run"
    expect_equal "$(requests repodata)" 0
}

@test "a request can name an architecture, a release or a file" {
    package_bundle x rpm "$REPOS, upgrades: false, packages: [glibc.i686, cpp-9.0-1, /usr/share/dict/words]"
    expect_equal "$(locked x.lock)" "cpp-9.0-1.x86_64.rpm glibc-2.12-2.i686.rpm words-3-1.x86_64.rpm"
}

@test "what cannot be had is explained" {
    run package_bundle x rpm "$REPOS, packages: [broken]"
    expect 1 "nothing provides libgone.so.1 needed by half-1-1.x86_64" "broken-1-1.x86_64 requires half"
    run package_bundle x rpm "$REPOS, packages: [glibc-dev]"
    expect 1 "no repository has a package glibc-dev" glibc-devel
    run package_bundle x rpm "$REPOS, packages: ['zlib > 2']"
    expect 1 "no repository has zlib > 2" zlib-1.2-2.x86_64
    run package_bundle x rpm "$REPOS, packages: ['zlib cpp']"
    expect 1 x.yaml:4 "write one package as NAME"
    run package_bundle x rpm "repos: [$SERVER/base], packages: [zlib]"
    expect 1 "has no keys"
}

@test "a package that no key has signed is refused at the build, or allowed by name" {
    run package_bundle x rpm "repos: [$SERVER/base], keys: [$SERVER/vendor.asc], packages: [shell]"
    expect 2 shell-4.1-1.x86_64.rpm "which is not among \`keys\`"
    local spec="repos: [$SERVER/loose, $SERVER/updates], $KEYS, packages: [loose]"
    run package_bundle x rpm "$spec"
    expect 2 "loose-1-1.x86_64.rpm: it is not signed"
    package_bundle x rpm "$spec, allow_unsigned: true"
    expect_equal "$(jq -r '.artifacts.tools.files[] | select(.unsigned).name' x.lock)" packages/loose-1-1.x86_64.rpm
    enter_root
    install_bundle x.run
    expect_equal "$(installed)" "glibc-2.12-2 loose-1-1 zlib-1.2-2"
}

@test "over plain http, keys need a digest and metadata a signature" {
    export http_proxy=$SERVER
    local far=http://repo.invalid key
    key="{url: $far/vendor.asc, sha256: $(sha256_of "$FIXTURES/site/vendor.asc")}"
    run package_bundle x rpm "repos: [$far/updates], keys: [$far/vendor.asc], packages: [cpp]"
    expect 1 vendor.asc allow_http
    run package_bundle x rpm "repos: [$far/loose], keys: [$key], packages: [cpp]"
    expect 1 repomd.xml allow_http
    package_bundle x rpm "repos: [$far/updates], keys: [$key], packages: [cpp]"
    key="{url: $far/elder.asc, sha256: $(sha256_of "$FIXTURES/site/elder.asc")}"
    run package_bundle y rpm "repos: [$far/updates], keys: [$key], packages: [cpp]"
    expect 2 "repomd.xml: it is signed with key"
    ARTIFACT_KEYS=', allow_http: true' package_bundle y rpm "repos: [$far/base], keys: [$key], packages: [cpp]"
}

@test "a repacked bundle tries its packages on each host, and installs them" {
    enter_root
    install_bundle "$FIXTURES/devel.run"
    install_bundle "$FIXTURES/devel.run" --repack built.run --each-host tools
    rm -r root prefix
    host_with base/glibc-2.12-1 base/nscd-2.12-1
    run install_bundle built.run
    expect 3 "upgrade glibc 2.12-2" --allow-upgrade
    install_bundle built.run --allow-upgrade
    [[ $(installed) == *glibc-devel-2.12-2* ]]
}

@test "without gpgv, the message asks for it and blames no key" {
    echo "{name: x, artifacts: {tools: {rpm: {$REPOS, packages: [cpp]}}}}" >x.yaml
    run env PATH=/none "$(command -v airpack)" lock x.yaml
    expect 1 "cannot run gpgv" "Install it"
    refute_output allow_unsigned
}

@test "an interrupted trial leaves no folder behind" {
    enter_root
    mkdir bin
    printf '%s\n' '#!/bin/sh' "kill -TERM \$(cat '$PWD/pid')" 'exec sleep 60' >bin/dnf
    chmod +x bin/dnf
    sed "\$a env: {PATH: '$PWD/bin:/usr/bin:/bin'}" "$FIXTURES/devel.yaml" | bundle devel
    # shellcheck disable=SC2016 # for the inner shell
    run as_root sh -c 'echo $$ >pid && exec "$@"' - ./devel.run --prefix "$PWD/prefix" --tmpdir "$TMPDIR"
    expect 143
    expect_equal "$(ls -A "$TMPDIR")" ""
}
