#!/usr/bin/env bats
# `airpack build` and `lock`: the lock, the same bytes, and rebuilding from the store.
load ../lib/common
load ../lib/server

setup() {
    enter_sandbox
    mkdir -p www tree/sub
    echo one >www/file.txt
    seq 1000 >tree/sub/numbers
    start_server www
    cat >m.yaml <<END
name: m
artifacts:
  remote: {url: "$SERVER/file.txt"}
  local: {path: tree}
END
}

teardown() {
    stop_servers
}

locked_sum() {
    jq -r ".artifacts.$1.files[0].sha256" m.lock
}

@test "the lock has name, size, digest and origin, and the checksum list suits sha256sum" {
    run airpack build m.yaml
    expect 0 "Wrote m.lock" "Wrote m.run"
    expect_equal "$(jq -c '.artifacts.remote.files' m.lock)" \
        "[{\"name\":\"file.txt\",\"size\":4,\"sha256\":\"$(sha256_of www/file.txt)\",\"urls\":[\"$SERVER/file.txt\"]}]"
    sha256sum -c m.run.sha256
    run airpack build m.yaml
    expect 0
    refute_output "Wrote m.lock"
}

@test "a pin holds when upstream changes, until lock --update" {
    airpack lock m.yaml
    [[ ! -e m.run ]]
    local first
    first=$(locked_sum remote)
    echo two >www/file.txt
    run airpack build m.yaml --cache other
    expect 1 "$first"
    sed -i 's/remote:/renamed:/; s|url: \("[^"]*"\)|url: [\1, "https://example.org/mirror"]|' m.yaml
    airpack lock m.yaml --offline
    expect_equal "$(locked_sum renamed)" "$first"
    airpack lock m.yaml --update renamed
    expect_equal "$(locked_sum renamed)" "$(sha256_of www/file.txt)"
    run airpack lock m.yaml --update nothing
    expect 1 'no artifact "nothing"'
}

@test "another URL is another file" {
    airpack build m.yaml
    mkdir www/v2
    echo two >www/v2/file.txt
    sed -i 's|/file.txt|/v2/file.txt|' m.yaml
    airpack build m.yaml
    installer m.run -x --target out
    expect_equal "$(<out/remote/file.txt)" two
}

@test "a new artifact does not take the pin of one whose URL differs only where the lock hides it" {
    mkdir -p www/t/{one,two}
    echo one >www/t/one/file
    echo two >www/t/two/file
    echo "  one: {url: '$SERVER/t/one/file'}" >>m.yaml
    airpack lock m.yaml
    echo "  two: {url: '$SERVER/t/two/file'}" >>m.yaml
    airpack lock m.yaml
    expect_equal "$(locked_sum two)" "$(sha256_of www/t/two/file)"
}

@test "--locked fails on any difference from the lock" {
    run airpack build m.yaml --locked
    expect 1 "there is no m.lock"
    airpack lock m.yaml
    airpack build m.yaml --locked
    cp m.yaml good.yaml
    echo '  more: {path: tree}' >>m.yaml
    run airpack build m.yaml --locked
    expect 1 "more: the lock does not have it"
    grep -v remote good.yaml >m.yaml
    run airpack build m.yaml --locked
    expect 1 "remote: only the lock has it"
    sed 's/file.txt/other.txt/' good.yaml >m.yaml
    run airpack build m.yaml --locked
    expect 1 "artifact remote: --locked"
    expect_equal "$(requests other.txt)" 0
    echo more >>tree/sub/numbers
    run airpack build good.yaml --locked
    expect 1 "local: tree changed from SHA-256"
}

@test "a lock that went through Windows still serves, and a broken one is named" {
    airpack build m.yaml -o first.run
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' m.lock
    airpack build m.yaml --locked
    cmp first.run m.run
    sed -i '3i <<<<<<< HEAD' m.lock
    run airpack build m.yaml
    expect 1 "m.lock:3: not valid JSON" "Restore the lock"
    echo '{"airpack_lock": 2}' >m.lock
    run airpack build m.yaml
    expect 1 "written by a newer airpack"
}

@test "a failed build leaves the bundle and the lock as they were, and nothing else" {
    airpack build m.yaml
    local before
    before=$(sha256sum m.run* m.lock && ls -A)
    echo more >>tree/sub/numbers
    run bash -c 'ulimit -f 100; airpack build m.yaml'
    expect 1 "cannot write m.run"
    echo "  gone: {url: \"$SERVER/gone\"}" >>m.yaml
    run airpack build m.yaml
    expect 1 404
    expect_equal "$(sha256sum m.run* m.lock && ls -A)" "$before"
}

@test "the bytes do not depend on time, zone, locale, folder, umask, threads or store" {
    head -c 5M /dev/urandom >tree/noise
    seq 800000 >tree/text
    echo accent >tree/café
    zip -qrX www/tree.zip tree/sub tree/café
    echo "  zipped: {url: \"$SERVER/tree.zip\", unpack: true}" >>m.yaml
    airpack build m.yaml -j 4 --level 3
    (
        umask 077
        mkdir -p "else/where"
        cp -r tree m.yaml "else/where"
        touch -d 2001-01-01 "else/where/tree/text"
        TZ=Asia/Tokyo LC_ALL=C airpack build "$PWD/else/where/m.yaml" -o other.run -j 1 --level 3 --cache store2
    )
    cmp m.run other.run
    cmp m.lock else/where/m.lock
    airpack build m.yaml -o again.run --level 3
    cmp m.run again.run
}

@test "a rebuild sees a change that keeps the size and the time" {
    # Only files that have rested for two seconds are trusted by their times.
    sleep 2
    airpack build m.yaml
    [[ -n $(find "$AIRPACK_CACHE" -path '*memo*' -type f) ]]
    cp -p tree/sub/numbers old
    printf 9 | dd of=tree/sub/numbers conv=notrunc status=none
    touch -r old tree/sub/numbers
    airpack build m.yaml
    installer m.run -x --target out
    cmp out/local/sub/numbers tree/sub/numbers
}

@test "damage anywhere in the store never reaches the bundle" {
    head -c 2M /dev/urandom >www/file.txt
    airpack build m.yaml -o good.run
    local file offset
    for offset in 0 -1; do
        while read -r file; do
            chmod u+w "$file"
            flip_byte "$file" $offset
        done < <(find "$AIRPACK_CACHE" -type f -size +0)
        airpack build m.yaml
        cmp good.run m.run
    done
}

@test "identical files are stored once" {
    head -c 3M /dev/urandom >tree/a
    airpack build m.yaml -o one.run
    cp tree/a tree/b
    airpack build m.yaml
    (($(stat -c %s m.run) - $(stat -c %s one.run) < 1000))
    installer m.run -x --target out
    cmp out/local/b tree/a
}

@test "a folder can hold its own bundle, lock and store" {
    cd tree
    bundle m --cache cache <<<'{name: m, artifacts: {all: {path: .}}}'
    cp m.run ../first.run
    airpack build m.yaml --cache cache --locked
    cmp m.run ../first.run
}

@test "a local file is held against its digests, and keeps its execute bit" {
    install -m 700 www/file.txt tool
    local wrong
    wrong=$(printf '%064d' 0)
    run bundle n <<<"{name: n, artifacts: {a: {path: tool, sha256: $wrong}}}"
    expect 1 "tool has the SHA-256 $(sha256_of tool), but the manifest pins $wrong"
    run bundle n <<<"{name: n, artifacts: {a: {path: tool, md5: ${wrong:0:32}}}}"
    expect 1 "$(md5sum <tool | cut -c1-32)"
    bundle n <<<"{name: n, artifacts: {a: {path: tool, filename: x}, b: {url: \"$SERVER/file.txt\", executable: true}}}"
    installer n.run -x --target out
    expect_equal "$(stat -c %a out/a/x out/b/file.txt | xargs)" "755 755"
}

@test "two builds of one manifest at once both succeed" {
    head -c 8M /dev/urandom >tree/noise
    airpack build m.yaml 3>&- &
    local other=$!
    airpack build m.yaml
    wait "$other"
    sha256sum -c m.run.sha256
}

@test "a link that would dangle on the target is refused" {
    mkdir files common
    touch files/own common/lib.sh
    ln -s own files/inner && ln -s /bin/sh files/system && ln -s ../made/later files/later
    ln -s ../common/lib.sh files/lib.sh
    run bundle m <<<'{name: m, artifacts: {files: {path: files}}}'
    expect 1 "files/lib.sh leads to ../common/lib.sh" "Put a copy"
    run bundle m <<<'{name: m, artifacts: {files: {path: files}, common: {path: common, into: common}}}'
    expect 1 "files/lib.sh leads to"
    bundle m <<<'{name: m, artifacts: {files: {path: files}, common: {path: common}}}'
    ln -s "$PWD/files/own" files/absolute
    run airpack build m.yaml
    expect 1 "files/absolute leads to $PWD/files/own"
}

@test "there may be more artifacts than the soft limit of open files" {
    echo data >file
    ulimit -Sn 64
    run bundle many < <(printf 'name: many\nartifacts:\n' && printf '  a%d: {path: file}\n' {1..100})
    expect 0 "100 artifacts"
}

@test "lock refuses --update beside --locked, and does not call the lock missing" {
    echo text >file
    bundle both <<<'{name: both, artifacts: {file: {path: file}}}'
    run airpack lock both.yaml --update --locked
    expect 1 "--update does not go with --locked"
    run airpack lock both.yaml --update file --locked
    expect 1 "--update does not go with --locked"
}

@test "lock --update NAME renews a pin that another artifact shares" {
    echo "  twin: {url: \"$SERVER/file.txt\"}" >>m.yaml
    airpack lock m.yaml
    local first
    first=$(locked_sum twin)
    echo two >www/file.txt
    airpack lock m.yaml --update remote
    expect_equal "$(locked_sum remote)" "$(sha256_of www/file.txt)"
    expect_equal "$(locked_sum twin)" "$first"
}

@test "a bundle's name may be nearly as long as the file system allows" {
    local name
    name=$(printf 'x%.0s' {1..240}).run
    run timeout 60 airpack build m.yaml -o "$name"
    expect 0 Wrote
    sha256sum -c "$name.sha256"
}
