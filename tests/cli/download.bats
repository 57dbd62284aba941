#!/usr/bin/env bats
# Downloads: mirrors, retries, resuming, pins, credentials, and `check --online`.

load ../lib/common
load ../lib/server
load ../lib/download

percent_encoded() {
    jq -rn --arg text "$1" '$text | @uri'
}

start_https_server() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1 \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem 2>/dev/null
    start_server "$WWW" "$PWD/ca.pem" "$PWD/key.pem"
}

@test "an unpinned file is pinned at first download, and then comes from the store" {
    get "url: '$SERVER/a.bin'"
    expect 0 "f1: a.bin is pinned at first download: sha256 $A" "Downloaded 1 file"
    expect_stored "$A"
    grep -q "$A" x.lock
    run build x
    expect 0
    refute_output Downloaded "first download"
    expect_equal "$(requests)" 1
}

@test "files come side by side, and many make few lines" {
    local artifacts=()
    for i in {1..48}; do
        echo "$i" >"$WWW/small$i"
        artifacts+=("url: '$SERVER/~together=12/small$i'")
    done
    get "${artifacts[@]}"
    expect 0 "Downloaded 48 files" "43 more pinned at first download"
    expect_equal "$(requests)" 48
    expect_equal "$(grep -c 'first download' <<<"$output")" 6
}

@test "a 404, wrong bytes and a wrong size move on to the next mirror, each after one try" {
    echo short >"$WWW/short.bin"
    get "url: ['$SERVER/gone/a.bin', '$SERVER/b.bin', '$SERVER/short.bin', '$SERVER/a.bin'], sha256: $A"
    expect 0 "Passed over $SERVER/b.bin: wrong bytes"
    expect_stored "$A"
    expect_equal "$(requests)" 4
}

@test "one report names every missing file, each mirror's answer and the way by hand" {
    get "url: ['$SERVER/~status=403/a.bin', '$SERVER/b.bin'], sha256: $A" "url: '$SERVER/~status=503/c.bin'" \
        "url: '$SERVER/b.bin', sha256: $B"
    expect 1 "cannot get 2 files" "f1: a.bin (sha256 $A)" "a.bin: HTTP 403" "the sha256 is $B, expected $A" \
        "f2: c.bin (not pinned)" "HTTP 503, a server error (5 tries)" "airpack cache add" "path: FILE"
    [[ ! -e x.run && ! -e x.lock ]]
    expect_stored "$B"
}

@test "a busy server is asked again, after the other mirrors" {
    get "url: '$SERVER/~status=503,times=3/a.bin', sha256: $A"
    expect 0
    expect_equal "$(requests)" 4
    forget_requests
    get "url: ['$SERVER/~status=429,after=60/b.bin', '$SERVER/b.bin'], sha256: $B"
    expect 0
    expect_equal "$(requests)" 2
}

@test "a server that is down is given up once for all its files" {
    local artifacts=()
    start_server "$WWW"
    stop_servers
    wait_for eval "! port_is_open ${SERVER##*:}"
    for i in 1 2 3; do
        artifacts+=("url: '$SERVER/$i.bin'")
    done
    AIRPACK_CONNECTIONS=1 get "${artifacts[@]}"
    expect 1 "1.bin: cannot connect" "3.bin: cannot connect"
    expect_equal "$(grep -c tries <<<"$output")" 1
}

@test "a stalled server is left, and the next mirror goes on from there" {
    AIRPACK_STALL_SECONDS=0.5 get "url: ['$SERVER/~hold=1000/a.bin', '$SERVER/a.bin'], sha256: $A"
    expect 0
    expect_stored "$A"
    expect_equal "$(requests 'GET /a.bin bytes=1000-')" 1
    AIRPACK_STALL_SECONDS=0.1 get "url: '$SERVER/~hold=0/b.bin'"
    expect 1 "stalled: nothing came for 0.1 s (3 tries)"
}

@test "a download that keeps breaking goes on as long as it gains" {
    get "url: '$SERVER/~cut=30000/a.bin', sha256: $A" "url: '$SERVER/~cut=30000/b.bin'"
    expect 0
    expect_stored "$A"
    expect_stored "$B"
    expect_equal "$(requests bytes=270000-)" 2
}

@test "resuming bears a server that ignores, shortens or misreads a range" {
    for fault in norange chunk=100000 badrange; do
        rm -rf "$AIRPACK_CACHE"
        get "url: ['$SERVER/~cut=1000,norange/a.bin', '$SERVER/~$fault/a.bin'], sha256: $A"
        expect 0
        expect_stored "$A"
        expect_equal "$(requests "~$fault/a.bin bytes=1000-")" 1
    done
}

@test "an unpinned file starts again where a range is ignored" {
    get "url: '$SERVER/~cut=1000,times=1/a.bin'" "url: ['$SERVER/~cut=1000/b.bin', '$SERVER/~norange/b.bin']"
    expect 0 "sha256 $A" "sha256 $B"
}

@test "a server that always breaks at the same byte is given up" {
    get "url: '$SERVER/~cut=1000,norange/a.bin', sha256: $A"
    expect 1 "the connection broke off (6 tries)"
}

@test "a later run goes on after kill -9, with or without a pin" {
    touch -d yesterday "$WWW/a.bin"
    for artifact in "url: '$SERVER/~hold=1000,times=1/a.bin', sha256: $A" \
        "url: '$SERVER/~hold=1000,times=1,etag/a.bin'" "url: '$SERVER/~hold=150000,dated/a.bin'"; do
        rm -rf "$AIRPACK_CACHE" x.lock
        forget_requests
        manifest x "$artifact"
        [[ $artifact =~ hold=([0-9]+) ]]
        local size=${BASH_REMATCH[1]}
        kill_build_at "$size" x
        run build x
        expect 0
        expect_stored "$A"
        expect_equal "$(requests) $(requests "bytes=$size-")" "2 1"
    done
}

@test "two versions of an unpinned file are never joined" {
    for proof in etag noetag dated; do
        rm -rf "$AIRPACK_CACHE" x.lock "$SERVER_STATE/release"
        cp "$WWW/a.bin" "$WWW/moving.bin"
        touch -d '2 days ago' "$WWW/moving.bin"
        manifest x "url: '$SERVER/~hold=1000,$proof/moving.bin'"
        kill_build_at 1000 x
        cp "$WWW/b.bin" "$WWW/moving.bin"
        touch -d yesterday "$WWW/moving.bin"
        touch "$SERVER_STATE/release"
        run build x
        expect 0 "sha256 $B"
    done
}

@test "a wrong partial file does not make a good mirror look bad" {
    for size in 1000 300000 400000; do
        rm -rf "$AIRPACK_CACHE"
        mkdir -p "$AIRPACK_CACHE/partial"
        head -c "$size" /dev/zero >"$AIRPACK_CACHE/partial/$A"
        get "url: '$SERVER/a.bin', sha256: $A"
        expect 0
        refute_output "Passed over"
        expect_stored "$A"
    done
}

@test "a body that outgrows the locked size is stopped" {
    get "url: '$SERVER/a.bin'"
    rm -r "$AIRPACK_CACHE"
    ulimit -f 10000
    run build x --mirror "$SERVER/=$SERVER/~endless/"
    expect 1 "more than the expected 300000 bytes"
}

@test "a large unpinned file is not downloaded again after a failed build" {
    head -c 9000000 /dev/zero >"$WWW/large.bin"
    get "url: '$SERVER/large.bin'" "url: '$SERVER/absent.bin'"
    expect 1 "Downloaded 1 file"
    get "url: '$SERVER/large.bin'"
    expect 0 "pinned at first download"
    refute_output Downloaded
    echo more >>"$WWW/large.bin"
    get "url: '$SERVER/large.bin'"
    expect 0 "sha256 $(sha256_of "$WWW/large.bin")"
}

@test "bytes are kept as sent, whatever Content-Encoding says" {
    echo text | gzip >"$WWW/text.gz"
    get "url: '$SERVER/~encoded/text.gz', sha256: $(sha256_of "$WWW/text.gz")"
    expect 0
}

@test "MD5 and SHA-1 are checked, from the server and from the store" {
    local md5 sha1
    md5=$(md5sum <"$WWW/a.bin" | cut -c1-32) sha1=$(sha1sum <"$WWW/a.bin" | cut -c1-40)
    get "url: '$SERVER/b.bin', md5: '$md5'" "url: '$SERVER/~other/b.bin', sha1: '$sha1'"
    expect 1 "expected $md5" "expected $sha1"
    get "url: '$SERVER/a.bin', md5: '$md5', sha1: '$sha1'"
    expect 0
    get "url: '$SERVER/a.bin', sha256: $A, md5: '${sha1:0:32}'"
    expect 1 "the sha256 is right, but the md5 is $md5"
}

@test "an unpinned file over plain http or ftp is refused before any connection" {
    get "url: 'http://files.invalid/a.bin'" "url: 'ftp://files.invalid/a.bin'" \
        "url: 'http://127.0.0.1.invalid/a.bin', md5: '$(md5sum <"$WWW/a.bin" | cut -c1-32)'"
    expect 1 "cannot get 3 files" "over plain http or ftp" "allow_http: true"
    expect_equal "$(requests)" 0
}

@test "a pin or allow_http lets plain http through the proxy" {
    unset all_proxy
    http_proxy=$SERVER get "url: 'http://files.invalid/a.bin', sha256: $A" \
        "url: 'http://files.invalid/b.bin', allow_http: true"
    expect 0
    expect_equal "$(requests 'GET http://files.invalid/')" 2
}

@test "the http rule is judged on the URL after --mirror" {
    manifest x "url: 'https://files.invalid/a.bin'"
    run build x --mirror https://=http://
    expect 1 "http://files.invalid/a.bin: refused"
    expect_equal "$(requests)" 0
    manifest x "url: 'http://files.invalid/a.bin'"
    run build x --mirror "http://files.invalid/=$SERVER"
    expect 0
    grep -q http://files.invalid/a.bin x.lock
}

@test "--mirror takes the longest prefix, serves from a folder, and rejects what is no rule" {
    manifest x "url: 'https://files.invalid/pub/a.bin', sha256: $A"
    run build x --mirror "https://files.invalid/pub=file://$WWW/" --mirror "https://=$SERVER/"
    expect 0
    expect_equal "$(requests)" 0
    run build x --mirror "https://files.invalid/=/srv"
    expect 1 "--mirror needs FROM=TO"
}

@test "a file URL may hold a space, but not name a folder" {
    cp "$WWW/a.bin" "a b.bin"
    get "url: 'file://$PWD/a b.bin'" "url: 'file://$WWW'" "url: 'file://$PWD/absent'"
    expect 1 "cannot get 2 files" "a folder, not a file" "no such file"
    expect_stored "$A"
}

@test "redirects are followed, but not in circles, to a local file, or unpinned to plain http" {
    get "url: '$SERVER/~to=%2F/a.bin'"
    expect 0 "sha256 $A"
    get "url: '$SERVER/~loop/a.bin'" "url: '$SERVER/~to=$(percent_encoded "file://$WWW/")/b.bin', sha256: $B" \
        "url: '$SERVER/~to=$(percent_encoded http://files.invalid/)/b.bin'"
    expect 1 "cannot get 3 files" "too many redirects" "a redirect to something other than" \
        "redirected to http://files.invalid: refused"
    expect_equal "$(requests 'GET http://')" 0
}

@test "https needs a trusted CA, from any of the three variables" {
    start_https_server
    get "url: '$SERVER/a.bin'"
    expect 1 "certificate" CURL_CA_BUNDLE
    refute_output tries
    mkdir certificates
    cp ca.pem "certificates/$(openssl x509 -hash -noout -in ca.pem).0"
    for setting in CURL_CA_BUNDLE=ca.pem SSL_CERT_FILE=ca.pem SSL_CERT_DIR=certificates; do
        rm -f x.lock
        run env "$setting" airpack build x.yaml -o x.run
        expect 0 "Downloaded 1 file"
    done
}

@test "only a pinned file may be redirected from https to http" {
    local plain
    plain=$(percent_encoded "$SERVER/")
    start_https_server
    export CURL_CA_BUNDLE=ca.pem
    get "url: '$SERVER/~to=$plain/a.bin'"
    expect 1 "an unpinned file may not leave https"
    get "url: '$SERVER/~to=$plain/a.bin', sha256: $A"
    expect 0
}

@test "a web page is refused in place of an archive, and kept where one is wanted" {
    printf '\xef\xbb\xbf\n<!-- x -->\n<!DOCTYPE html><html>Sign in</html>' >"$WWW/login.html"
    for name in jdk.tar.gz cuda_linux-run; do
        cp "$WWW/login.html" "$WWW/$name"
    done
    get "url: '$SERVER/jdk.tar.gz'" "url: '$SERVER/cuda_linux-run'" "url: '$SERVER/cuda_linux-run', sha256: $A" \
        "url: '$SERVER/jdk.tar.gz', sha256: $(sha256_of "$WWW/login.html")"
    expect 1 "cannot get 4 files"
    expect_equal "$(grep -c 'a web page in place of the file' <<<"$output")" 4
    get "url: '$SERVER/login.html'"
    expect 0
}

@test "credentials work from the URL, also with a lock, and are written nowhere" {
    local login=${SERVER/\/\//\/\/me:secret1@} path="~login=me%3Asecre%74%31"
    get "url: '$login/$path/a.bin'" "url: '$SERVER/~query=key%3Dsecre%74%32/b.bin?key=secret2'"
    expect 0
    rm -r "$AIRPACK_CACHE"
    run build x
    expect 0 "Downloaded 2 files"
    run grep -rla secret x.lock x.run "$AIRPACK_CACHE"
    expect 1
    get "url: '$login/t/secret3/channel/absent.bin?key=secret2#secret4'"
    expect 1 "$SERVER/channel/absent.bin?hidden-"
    refute_output secret
}

@test "credentials follow a redirect on their own server only, and do not go to a mirror" {
    manifest x "url: 'http://me:secret@one.invalid/~to=http%3A%2F%2Fone.invalid%2F/a.bin', sha256: $A" \
        "url: 'http://me:secret@one.invalid/~to=http%3A%2F%2Ftwo.invalid%2F/b.bin', sha256: $B"
    build x
    expect_equal "$(requests 'one.invalid/a.bin - me:secret') $(requests 'two.invalid/b.bin - -')" "1 1"
    rm -r "$AIRPACK_CACHE"
    forget_requests
    build x --mirror http://one.invalid/~to=http%3A%2F%2Ftwo.invalid%2F/=http://three.invalid/
    expect_equal "$(requests 'three.invalid/b.bin - -')" 1
}

@test ".netrc gives the login" {
    get "url: '$SERVER/~login=me:word/a.bin'"
    expect 1 "HTTP 401" .netrc
    echo "machine 127.0.0.1 login me password word" >"$HOME/.netrc"
    run build x
    expect 0
}

@test "NETRC names the file of logins, in place of .netrc" {
    echo "machine 127.0.0.1 login me password wrong" >"$HOME/.netrc"
    echo "machine 127.0.0.1 login me password word" >logins
    NETRC=$PWD/logins get "url: '$SERVER/~login=me:word/a.bin'"
    expect 0
}

@test "a proxy's refusal is explained without its password" {
    https_proxy=${SERVER/\/\//\/\/me:secret@} get "url: 'https://files.invalid/a.bin'"
    expect 1 "the proxy answered HTTP 407"
    refute_output secret tries
    https_proxy='http://me:secret@[' get "url: 'https://files.invalid/a.bin'"
    expect 1 proxy
    refute_output secret
}

@test "a setting that is no number is refused" {
    AIRPACK_STALL_SECONDS=soon get "url: '$SERVER/a.bin'"
    expect 1 "AIRPACK_STALL_SECONDS must be a number"
    refute_output "Make room"
}

@test "check --online asks every mirror and stores nothing" {
    echo '<html>Sign in</html>' >"$WWW/page.zip"
    manifest x "url: ['$SERVER/~status=503,times=1/a.bin', '$SERVER/gone.bin', '$SERVER/~norange/a.bin']"
    run airpack check --online x.yaml
    expect 0 "ok     $SERVER/~status=503,times=1/a.bin (300" "FAILED $SERVER/gone.bin: HTTP 404" \
        "ok     $SERVER/~norange/a.bin (300"
    expect_equal "$(requests bytes=0-1023)" "$(requests)"
    [[ ! -e $AIRPACK_CACHE/files/$A ]]
    manifest x "url: '$SERVER/page.zip'" "url: 'http://files.invalid/a.bin'"
    run airpack check --online x.yaml
    expect 1 "no working URL for 2 files" "a web page" "plain http"
}

@test "URLs that differ only in what looks like a secret are different files" {
    mkdir -p own/t/{tar,tcl}
    echo tar >own/t/tar/README
    echo tcl >own/t/tcl/README
    start_server own
    get "url: $SERVER/t/tar/README" "url: $SERVER/t/tcl/README"
    expect 0
    installer x.run -x --target out
    expect_equal "$(cat out/f?/README)" $'tar\ntcl'
}
