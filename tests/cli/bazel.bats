#!/usr/bin/env bats
# The `bazel` source kind. tests/real/bazel.bats has Bazel itself use the result.
load ../lib/common
load ../lib/server

setup_file() {
    enter_sandbox
    mkdir -p www/mirror/example.org
    local name
    for name in a b c d e f g h i j k; do
        echo "$name" >"www/$name.bin"
    done
    cp www/a.bin www/mirror/example.org/
    start_server www
}

teardown_file() {
    stop_servers
}

# script FILE: writes standard input to tree/FILE, with @URL@ as the server and @x@ as the digest of x.bin.
script() {
    local edits=(-e "s|@URL@|$SERVER|g") file
    for file in "$FIXTURES"/www/?.bin; do
        edits+=(-e "s|@$(basename "$file" .bin)@|$(sha256_of "$file")|g")
    done
    mkdir -p "$(dirname "tree/$1")"
    sed "${edits[@]}" >"tree/$1"
}

# scan [KEYS [OPTION...]]: builds m.run from the workspace in tree/.
scan() {
    bundle m "${@:2}" <<<"{name: m, artifacts: {cache: {bazel: {workspace: tree, ${1-}}}, tree: {path: tree}}}"
}

# The contents of the cache's files, each of which must lie under its own digest.
cached() {
    rm -rf out
    installer m.run -x --target out --only cache >&2
    local file
    for file in out/cache/content_addressable/sha256/*/file; do
        [[ $file == */$(sha256_of "$file")/file ]] && cat "$file"
    done | sort | xargs
}

@test "a URL with a query is asked for again from the lock; maybe() may give the name by position" {
    script WORKSPACE <<<'maybe(http_archive, "a", urls = ["@URL@/~query=alt=media/a.bin?alt=media"], sha256 = "@a@")'
    scan 'only: [a]'
    scan 'only: [a]' --locked --cache empty
    expect_equal "$(cached)" a
}

@test "a rule that asks a registry is named" {
    script WORKSPACE <<<$'go_repository(name = "g", sum = "h1:x")\npip_install(name = "p")'
    run scan
    expect 1 "g (WORKSPACE:1): it is a go_repository rule" "p (WORKSPACE:2): it is a pip_install rule"
}

@test "the shapes that occur in workspaces are all read" {
    script WORKSPACE <<'END'
workspace(name = "w")
load("//third_party:versions.bzl", "VERSION", DIGESTS = "SUMS")
http_archive(
	sha256 = "@a@",  # a tab, another order, and a comment with a ) in it
    urls = [
        # "@URL@/commented-out.bin",
        "@URL@/a.bin",
        "@URL@/a.bin",
    ],
    build_file = clean_dep("//x:BUILD"),
    system_link_files = {"//x:y": "z"},
    name = 'first',
)
new_http_archive(name = "loaded", url = "@URL@/%s.%s" % (VERSION, "bin"), sha256 = DIGESTS["linux"])
# http_archive(name = "gone", urls = ["@URL@/gone"])
END
    script third_party/versions.bzl <<'END'
"""A docstring with http_archive(name = "example", urls = ["@URL@/example"])."""
VERSION = "b"
SUMS = {"linux": "@b@", "mac": "0"}
END
    script tensorflow/workspace.bzl <<'END'
def wrapper(name, urls, sha256):
    native.http_archive(name = name, urls = urls, sha256 = sha256)

def tf_workspace(path_prefix = ""):
    PROTOBUF_URLS = ["@URL@/missing.bin"]
    PROTOBUF_URLS += ["@URL@/c.bin"]
    PROTOBUF_SHA256 = "@c@"
    tf_http_archive(name = "protobuf", urls = PROTOBUF_URLS, sha256 = PROTOBUF_SHA256)
    tf_http_archive(name = "protobuf_cc", urls = PROTOBUF_URLS, sha256 = PROTOBUF_SHA256)
    java_import_external(name = "junit", jar_sha256 = "@d@", jar_urls = ["@URL@/d.bin"], testonly_ = True)
    filegroup_external(name = "license", sha256_urls = {"@e@": ["@URL@/e.bin"], "@f@": ["@URL@/f.bin"]},
                       sha256_urls_macos = {"@k@": ["@URL@/k.bin"]})
    if "joined" not in native.existing_rules():
        maybe(http_archive, name = "joined", urls = [BASE + "/" + "g.bin"], sha256 = "@g@")
    tf_http_archive(name = "formatted", sha256 = "@h@",
                    urls = tf_mirror_urls("{}/{file}".format(BASE, file = "h-bin".replace("-", "."))))
    docs(name = "no_download", base_url = "https://example.org")

BASE = "@URL@"
END
    script third_party/icu/workspace.bzl <<END
def repo():
    third_party_http_archive(name = "icu", urls = ["@URL@/i.bin"],
                             integrity = "sha256-$(openssl dgst -sha256 -binary "$FIXTURES/www/i.bin" | base64)")
END
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' tree/third_party/versions.bzl tree/tensorflow/workspace.bzl
    scan
    expect_equal "$(cached)" "a b c d e f g h i"
    scan "only: [first, license]"
    expect_equal "$(cached)" "a e f"
    scan "exclude: ['proto*', icu]"
    expect_equal "$(cached)" "a b d e f g h"
}

@test "every entry that cannot be served offline is named, until it is excluded or pinned" {
    script WORKSPACE <<'END'
http_archive(name = "good", urls = ["@URL@/a.bin"], sha256 = "@a@")
http_archive(name = "loose", urls = ["@URL@/b.bin"])
git_repository(name = "cloned", remote = "https://example.org/x.git", commit = "1")
maven_jar(name = "jar", artifact = "a:b:1")
http_archive(name = "picked", urls = ["@URL@/c.bin"], sha256 = "@c@" if linux else "@d@")
http_archive(name = "computed", urls = [make_url()], sha256 = "@e@")
END
    run scan
    expect 1 "loose (WORKSPACE:2): it has no sha256" "cloned (WORKSPACE:3): it is a git rule" "jar (WORKSPACE:4)" \
        "picked (WORKSPACE:5): its sha256 cannot be read" "computed (WORKSPACE:6): its URLs cannot be read"
    refute_output good
    scan "exclude: [loose, jar, picked], extra: {
        cloned: {url: '$SERVER/j.bin', sha256: $(sha256_of "$FIXTURES/www/j.bin")},
        computed: {url: '$SERVER/e.bin', sha256: $(sha256_of "$FIXTURES/www/e.bin")}}"
    expect_equal "$(cached)" "a e j"
}

@test "explicit pins are held against the workspace" {
    script WORKSPACE <<<'http_archive(name = "eigen", urls = ["@URL@/a.bin"], sha256 = "@a@")'
    run scan "only: [eigne, zlib], extra: {eigen: {url: '$SERVER/b.bin', sha256: $(sha256_of "$FIXTURES/www/b.bin")}}"
    expect 1 "eigne: \`only\` names it, but the workspace does not declare it (the nearest is eigen)" "zlib: " \
        "but WORKSPACE:1 wants $(sha256_of "$FIXTURES/www/a.bin")"
}

@test "an explicit pin does not hide that a rule under only cannot be served" {
    local extra
    extra="extra: {snappy: {url: '$SERVER/b.bin', sha256: $(sha256_of "$FIXTURES/www/b.bin")}}"
    script WORKSPACE <<'END'
http_archive(name = "eigen", urls = ["@URL@/a.bin"], sha256 = "@a@")
http_archive(name = "snappy", urls = ["@URL@/b.bin"])
END
    run scan "only: [eigen, snappy], $extra"
    expect 1 "snappy (WORKSPACE:2): it has no sha256" 'take it out of `only`'
    scan "only: [eigen], $extra"
    expect_equal "$(cached)" "a b"
}

@test "a mirror serves what the declared URLs no longer do" {
    script WORKSPACE <<<'http_archive(name = "icu", urls = ["https://mirror.bazel.build/example.org/a.bin"], sha256 = "@a@")'
    scan "mirrors: ['$SERVER/mirror']" --mirror "https://mirror.bazel.build/=$SERVER/gone/"
    expect_equal "$(cached)" a
}

@test "the lock answers until the workspace changes" {
    script WORKSPACE <<<'http_archive(name = "x", urls = ["@URL@/a.bin"], sha256 = "@a@")'
    scan
    cp m.run first.run
    scan "" --locked --cache other
    cmp m.run first.run
    script WORKSPACE <<<'http_archive(name = "x", urls = ["@URL@/b.bin"], sha256 = "@b@")'
    run scan "" --locked
    expect 1 "artifact cache: --locked"
    scan
    expect_equal "$(cached)" b
}

@test "a tree that is no workspace, or is past the limits, is refused" {
    script top/WORKSPACE </dev/null
    run scan
    expect 1 "no WORKSPACE file at its top"
    printf '[%.0s' {1..5000} | script WORKSPACE
    run scan
    expect 1 "WORKSPACE: it is nested deeper than the limit"
    { echo 'x = "ab"' && printf 'x = x + x\n%.0s' {1..60}; } | script WORKSPACE
    run scan
    expect 1 "its values grow past"
    run bundle m <<<'{name: m, artifacts: {cache: {bazel: {workspace: cache}}}}'
    expect 1 "depends on itself"
}

@test "a blank in a URL lets neither its password nor its query into the lock" {
    cp "$FIXTURES/www/a.bin" "$FIXTURES/www/a copy.bin"
    script WORKSPACE </dev/null
    local urls="['$SERVER/a copy.bin?key=hunter2', '${SERVER/\/\//\/\/me:my hunter2@}/a.bin']"
    scan "extra: {x: {url: $urls, sha256: $(sha256_of "$FIXTURES/www/a.bin")}}"
    expect_equal "$(cached)" a
    run grep hunter2 m.lock
    expect 1
}

@test "modules, which the scan does not read, are named" {
    script WORKSPACE <<<'http_archive(name = "x", urls = ["@URL@/b.bin"], sha256 = "@b@")'
    script MODULE.bazel <<<'bazel_dep(name = "rules_cc", version = "0.0.9")'
    run scan
    expect 1 "MODULE.bazel (Bzlmod)" --noenable_bzlmod
    scan "exclude: MODULE.bazel"
    expect_equal "$(cached)" b
}

@test "a download is taken though its name is computed" {
    script WORKSPACE </dev/null
    script third_party/x.bzl <<'END'
def repo(name):
    http_archive(name = name, urls = ["@URL@/c.bin"], sha256 = "@c@")
    http_archive(name = "d_" + name, urls = [name], sha256 = "@d@")
    http_archive(name = "e", urls = ["@URL@/e.bin"], sha256 = "@e@")
END
    scan
    expect_equal "$(cached)" "c e"
    scan "exclude: third_party/x.bzl"
    expect_equal "$(cached)" e
}
