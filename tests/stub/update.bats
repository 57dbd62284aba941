#!/usr/bin/env bats
# Updates and repairs: `airpack diff`, --base and --rebuild.

load ../lib/common
load ../lib/carry

setup_file() {
    enter_sandbox
    sample_manifest
    make_key key
    airpack build app.yaml -o old.run --split "$(small_split)"
    noise files/3 1100000 second
    sed -i 's/"1"/"2"/; s/first/second/' app.yaml
    airpack build app.yaml -o new.run --sign key.pem
    airpack diff old.run new.run -o update.run
    echo 'artifacts: {app: {path: app.yaml}}' | sed '1i name: stranger' | bundle stranger
}

setup() {
    enter_sandbox
    cp "$FIXTURES"/{old.run*,update.run} .
    NEW=$FIXTURES/new.run
}

@test "an update holds only the new block, says what it needs, and installs with its base" {
    run airpack verify update.run
    expect 0 "is intact" "holds 1 of 6 blocks" "needs old.run (app 1, id "
    run installer update.run --prefix out
    expect 1 "needs old.run" "--base FILE"
    installer update.run --base old.run --prefix out
    diff -r "$FIXTURES/files" out/files
    expect_equal "$(cat out/greeting)" second
    run installer "$NEW" --prefix out
    expect 0 "already installed"
    installer out/.airpack/app/installer --sanity
}

@test "--rebuild writes the new bundle byte for byte, with its list and signature" {
    installer update.run --base old.run --rebuild new.run
    cmp new.run "$NEW"
    cmp new.run.sha256 "$NEW.sha256"
    airpack verify new.run --key "$FIXTURES/key.pub"
    run installer update.run --base old.run --rebuild other.run
    expect 0 "signed as new.run"
    sha256sum -c other.run.sha256
}

@test "a split update rebuilds a split bundle, and updates chain" {
    cp -r "$FIXTURES"/{files,app.yaml} .
    noise files/7 1100000 && noise files/8 1100000
    airpack build app.yaml -o third.run --split "$(small_split)"
    airpack diff update.run third.run -o next.run --split "$(small_split)"
    [[ -e next.run.001 ]]
    installer next.run --base update.run --base old.run --rebuild here/
    cmp here/third.run.sha256 third.run.sha256
    cd here && sha256sum -c third.run.sha256
}

@test "a wrong base is refused, naming the right one" {
    run installer update.run --base "$FIXTURES/stranger.run" --prefix out
    expect 2 "wrong base" "needs old.run (app 1, id $(airpack inspect --json old.run | jq -r '.id[:12]'))"
    run installer update.run --base "$FIXTURES/app.yaml" --rebuild new.run
    expect 2 "not an airpack bundle" "is old.run (app 1"
    rm old.run.001
    run airpack verify update.run --base old.run
    expect 2 "old.run.001 is missing"
    [[ ! -e out && ! -e new.run ]]
}

@test "--rebuild and diff overwrite no input and no stranger" {
    echo mine | tee notes >listed.run.sha256
    ln -s old.run.001 link
    local name
    for name in update.run old.run link; do
        run installer update.run --base old.run --rebuild "$name"
        expect 1 "would overwrite $name, which it reads"
    done
    run installer update.run --base old.run --rebuild notes
    expect 1 "would overwrite notes, which is not this bundle"
    run installer update.run --base old.run --rebuild listed.run
    expect 1 "listed.run.sha256, which lists another bundle"
    run airpack diff old.run "$NEW" -o old.run
    expect 1 "which is an input"
    sha256sum -c old.run.sha256
    expect_equal "$(cat notes listed.run.sha256)" $'mine\nmine'

    cp "$NEW.sha256" renamed.run.sha256
    installer update.run --base old.run --rebuild renamed.run
    airpack verify renamed.run --key "$FIXTURES/key.pub"
}

@test "--check names the damaged blocks, and a small file mends them" {
    cp "$NEW" bad.run
    flip_byte bad.run -5000000
    truncate -s -1200000 bad.run
    run installer bad.run --check
    expect 2 "damaged blocks: 1,4-5" "airpack diff --blocks 1,4-5"
    airpack diff --blocks 1,4 "$NEW" -o fix.run
    run installer fix.run --base bad.run --rebuild good.run
    expect 2 "damaged blocks: 5" "--blocks 5 GOOD.run -o fix2.run" "sh fix2.run --base "
    [[ ! -e good.run ]]
    airpack diff --blocks 5 "$NEW" -o fix2.run
    installer fix2.run --base fix.run --base bad.run --rebuild twice.run
    cmp twice.run "$NEW"
    airpack diff --blocks 1,4-5 "$NEW" -o fix.run
    installer fix.run --base bad.run --rebuild good.run
    cmp good.run "$NEW"
    run airpack diff --blocks 6 "$NEW"
    expect 1 "there is no block 6"
}

@test "a copy that has lost its launcher, stub and both indexes still gives its blocks" {
    cp "$NEW" bad.run
    dd if=/dev/zero of=bad.run bs="$(($(stat -c %s bad.run) - 6600000 - 300))" count=1 conv=notrunc status=none
    flip_byte bad.run -1
    airpack diff --blocks 0 "$NEW" -o fix.run
    installer fix.run --base bad.run --rebuild good.run
    cmp good.run "$NEW"
}

@test "a copy that only gained bytes mends itself, and keeps its signature" {
    { cat "$NEW" && echo extra; } >bad.run
    run sh bad.run --check
    expect 2 "6 bytes added" "no block is lost"
    cp "$NEW.sha256" bad.run.sha256 && cp "$NEW.sha256.sig" bad.run.sha256.sig
    sh bad.run --rebuild mended/
    cmp mended/new.run "$NEW"
    airpack verify mended/new.run --key "$FIXTURES/key.pub"
}

@test "two copies that are damaged in different places mend each other" {
    cp "$NEW" a.run && cp "$NEW" b.run
    flip_byte a.run 7000 && flip_byte a.run 8000 && flip_byte a.run -1000000
    flip_byte b.run 20000 && flip_byte b.run -6000000 && flip_byte b.run -300
    installer a.run --base b.run --rebuild good.run
    cmp good.run "$NEW"
    installer a.run --base b.run --prefix out
    diff -r "$FIXTURES/files" out/files
    installer out/.airpack/app/installer --uninstall

    flip_byte b.run -1000000
    run installer a.run --base b.run --check
    expect 2 "a.run is damaged" "b.run is damaged" "damaged blocks: 5"
}

@test "in a tree of small files, a change costs few blocks and an edited step none" {
    noise whole 40000000
    mkdir tree && split -b 40000 -d -a 3 whole tree/
    printf 'name: tree\nartifacts: {tree: {path: tree}}\nsteps: [{name: s, run: echo 1}]\n' | bundle before
    local change
    for change in 'noise tree/100 40000' 'noise tree/200 90000' 'noise tree/300a 500' 'rm tree/400' \
        'sed -i s/echo/printf/ before.yaml'; do
        $change
        airpack build before.yaml -o after.run
        run airpack diff before.run after.run
        [[ $output =~ \;\ [0-2]\ of\ [12][0-9]\ blocks ]] || fail "$change: $output"
        mv after.run before.run
    done
    expect 0 "; 0 of "
}
