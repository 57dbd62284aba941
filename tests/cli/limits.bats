#!/usr/bin/env bats
# Past a stated limit, airpack refuses under a cap on memory and processor time. manifest.bats and unpack.bats
# have the limits on nesting and paths.
load ../lib/common

setup() {
    enter_sandbox
    [[ $BUILD != */sanitize ]] || skip "the sanitizers need more address space than any cap"
    echo '{name: m, artifacts: {a: {path: archive, unpack: true}}}' >m.yaml
}

# capped MEGABYTES COMMAND...
capped() {
    MALLOC_ARENA_MAX=1 prlimit --as=$(($1 << 20)) --cpu=60 "${@:2}"
}

# with_index SIZE: b.run gets index.zst as its index, said to unpack to SIZE, under right checksums.
with_index() {
    bundle b <<<'{name: b, artifacts: {}}' >/dev/null
    python3 -c '
import hashlib, struct, sys
index, old = sys.stdin.buffer.read(), open("b.run", "rb").read()
header = bytearray(old[7936:8192])
stub = old[8192:8192 + struct.unpack_from("<Q", header, 32)[0]]
struct.pack_into("<Q", header, 24, 8192 + len(stub) + 2 * (len(index) + 2) + 256)
struct.pack_into("<QQ", header, 40, len(index), int(sys.argv[1]))
header[88:120] = hashlib.sha256(index).digest()
header[224:] = hashlib.sha256(header[:224]).digest()
open("b.run", "wb").write(old[:7936] + header + stub + 2 * (index + b"de") + header)' "$1" <index.zst
}

# many COUNT FORMAT: prints the format for each number up to COUNT.
many() {
    seq -f "$2" "$1"
}

@test "a manifest with too many steps, variables or uses, or too long a script" {
    { echo 'name: m' && echo artifacts: && many 2000 '  a%g: {path: .}' && echo steps:; } >start
    { cat start && many 1001 '- {name: s%g, run: make}'; } >steps.yaml
    { cat start && many 1000 '- {name: s%g, run: make}'; } >uses.yaml
    { cat start && echo env: && many 1001 '  V%g: x'; } >env.yaml
    { cat start && echo '- name: s' && echo '  run: |' && many 20000 '    echo %g'; } >script.yaml
    local limit
    for limit in "steps:1000 steps" "uses:1000000 uses" "env:1000 variables" "script:127 KiB"; do
        run capped 300 airpack check "${limit%:*}.yaml"
        expect 1 "the limit of ${limit#*:}"
    done
}

@test "a lock of more than 64 MiB, or 2,000,000 values" {
    touch archive
    truncate -s 65M m.lock
    run capped 300 airpack build m.yaml
    expect 1 "m.lock is larger than the limit of 64 MiB"
    { echo '[' && yes '[],' | head -n 10000000 && echo '[]]'; } >m.lock
    run capped 300 airpack build m.yaml
    expect 1 "m.lock has more than the limit of 2000000 values"
}

@test "an archive that unpacks to more than 1 TiB" {
    truncate -s 2T huge || skip "this file system holds no sparse file of 2 TiB"
    tar -Scf archive huge
    rm huge
    run capped 300 airpack build m.yaml
    expect 1 "unpacks to more than the limit of 1 TiB"
}

@test "an archive of more than 2,000,000 files" {
    python3 -c 'import sys, tarfile; sys.stdout.buffer.write(tarfile.TarInfo("f").tobuf() * 10000)' | zstd -q >piece
    local pieces=()
    while ((${#pieces[@]} <= 1000)); do
        pieces+=(piece)
    done
    cat "${pieces[@]}" >archive
    run capped 800 airpack build m.yaml
    expect 1 "more than the limit of 2000000 files"
}

@test "an index of more than 512 MiB" {
    zstd -q </dev/null >index.zst
    with_index $((1 << 40))
    run capped 300 airpack verify b.run
    expect 2 "index is larger than the limit of 512 MiB"
    run capped 64 ./b.run --list
    expect 2 "index is larger than the limit of 512 MiB"
}

@test "an index that announces four billion files" {
    local root='d6:reciped4:name1:be9:artifactsd1:adeee'
    printf "\\x$(printf %x ${#root})\\0\\0\\0\\0\\0\\0\\0%s\\xff\\xff\\xff\\xff\\0\\0\\0\\0" "$root" >index
    zstd -q index
    with_index "$(stat -c %s index)"
    run capped 300 airpack verify b.run
    expect 2 "past the limit of 10000 artifacts, 2000000 files"
}
