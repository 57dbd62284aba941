#!/usr/bin/env bats
# conda environments, from made-up packages on loopback, solved by the real micromamba.
# shellcheck disable=SC2016 # the packages' scripts

load ../lib/common
load ../lib/server
load ../lib/conda

# put PATH MODE LINE...
put() {
    printf '%s\n' "${@:3}" | install -Dm "$2" /dev/stdin "$1"
}

make_packages() {
    put python/bin/python3.9 755 '#!/bin/sh' "PYTHONPATH='$PLACEHOLDER/lib/python3.9/site-packages' exec python3 -B \"\$@\""
    ln -s lib python/lib64
    put python/lib/shared 644 python
    conda_package "$1" python python-3.9.1-0.tar.bz2

    put greet/site-packages/greet.py 644 'class Cli:' '    def main(): print("greetings")'
    put greet/python-scripts/documented 755 "#!$PLACEHOLDER/bin/python3.9 -E" '# coding: latin-1' '"""doc"""' \
        'from __future__ import annotations' $'import sys; print(__doc__, ord("\xe9"), sys.flags.ignore_environment, sys.argv[1:])'
    conda_package "$1" greet greet-1-0.conda \
        '{"noarch": "python", "depends": ["python"], "entry_points": ["greet = greet:Cli.main"]}'

    put tool/lib/shared 644 tool
    put tool/lib64/through-link 644 here
    put tool/share/read-only 444 "$PLACEHOLDER/a:$PLACEHOLDER/b"
    put tool/bin/in-perl 755 "#!$PLACEHOLDER/bin/perl -w" 'print "perl $^W @ARGV\n";'
    ln -s /usr/bin/perl tool/bin/perl
    put tool/bin/.tool-post-link.sh 644 '[ ! -e "$PREFIX/../stop" ] || exit 7' \
        'echo "$PKG_NAME $PKG_VERSION $PKG_BUILDNUM $TOOL_HOME" >>"$PREFIX/share/linked"' \
        'echo a notice >>"$PREFIX/.messages.txt"'
    put tool/etc/conda/activate.d/tool.sh 644 false 'export TOOL_HOME="$CONDA_PREFIX/share" CC=tool-cc CXX=tool-c++'
    put tool/etc/conda/env_vars.d/tool.json 644 "{\"TOOL_DATA\": \"$PLACEHOLDER/data\"}"
    gcc -o tool/bin/tool -x c - <<<"int puts(const char *); const char *a = \"$PLACEHOLDER/x:$PLACEHOLDER/y\", *b = \"next\";
        int main(void) { puts(a); puts(b); }"
    conda_package "$1" tool tool-2.5-0.conda '{"depends": ["python", "ancient"]}'

    put 'ancient/share/old file' 644 "$PLACEHOLDER/old"
    OLD_LISTS=1 conda_package "$1" ancient ancient-1-0.tar.bz2

    put plain/share/plain 644 plain
    put pip/share/pip 644 "conda adds pip to every Python"
    conda_package "$1" pip pip-1-0.conda
    conda_package "$1" plain picky-1-0.conda '{"depends": ["__glibc >=2.12"]}'
    conda_package "$1" plain picky-2-0.conda '{"depends": ["__glibc >=2.17"]}'
    conda_package "$1" plain picky-3-0.conda '{"depends": ["__glibc >=2.28"]}'
    conda_package "$1" plain picky-4-0.conda '{"depends": ["__linux >=5"]}'
    conda_package "$1" plain picky-5-0.conda '{"depends": ["__cuda >=10"]}'
}

requirements() {
    command -v "${AIRPACK_CONDA:-micromamba}" >/dev/null || skip "needs micromamba"
    [[ $(uname -m) == x86_64 ]] || skip "the made-up channel is for x86-64"
}

setup_file() {
    meets_requirements || return 0
    enter_sandbox
    make_packages served/made
    conda_index served/made
    mkdir -p served/t/SECRET
    cp -r served/made served/t/SECRET/private
    start_server served
    conda_use_server "$SERVER"
    bundle env <<'MANIFEST'
name: env
artifacts:
  env: {conda: {channels: [made], packages: [tool, greet]}, into: env}
env: {CC: my-cc}
steps:
  - {name: look, env: {CXX: my-c++}, run: 'echo "$(greet) $TOOL_HOME $CC $CXX" >"$PREFIX/seen"', check: 'test "$TOOL_HOME"'}
MANIFEST
}

teardown_file() {
    stop_servers
}

setup() {
    enter_sandbox
    conda_use_server "$SERVER"
}

install_into() {
    run installer "$FIXTURES/env.run" --prefix "$1"
}

# of CHANNEL PACKAGES [ARGUMENT...]: builds x.run.
of() {
    run bundle x "${@:3}" <<<"{name: x, artifacts: {x: {conda: {channels: ['$1'], packages: [$2]}, into: .}}}"
}

expect_environment() {
    expect_equal "$("$1/env/bin/tool")" "$1/env/x:$1/env/y"$'\n'next
    expect_equal "$(<"$1/env/share/read-only")" "$1/env/a:$1/env/b"
    expect_equal "$(<"$1/env/share/old file")" "$1/env/old"
    expect_equal "$("$1/env/bin/greet")" greetings
    expect_equal "$("$1/env/bin/documented" 'a b')" "doc 233 1 ['a b']"
    expect_equal "$("$1/env/bin/in-perl" a)" "perl 1 a"
    expect_equal "$(<"$1/seen")" "greetings $1/env/share my-cc my-c++"
    installer "$FIXTURES/env.run" --prefix "$1" --sanity
}

@test "the environment is finished for its prefix, and activate sets it up" {
    local p
    p=$(mktemp -d /tmp/conda.XXXXXX) # short enough for ordinary first lines
    install_into "$p"
    expect 0 env.tool.post-link
    expect_environment "$p"
    expect_equal "$(head -n 1 "$p/env/bin/greet")" "#!$p/env/bin/python3.9"
    expect_equal "$(stat -c %a "$p/env/share/read-only")" 444
    expect_equal "$(cat "$p"/env/lib/{shared,through-link} "$p/env/share/linked")" $'tool\nhere\ntool 2.5 0 '"$p/env/share"
    grep -q 'a notice' "$p"/.airpack/env/logs/*post-link*
    run sh -c '. "$0/activate"; command -v tool; echo "$CONDA_PREFIX $TOOL_HOME $TOOL_DATA $CC $CXX"' "$p"
    expect 0 "$p/env/bin/tool" "$p/env $p/env/share $p/env/data my-cc tool-c++"
    run "${AIRPACK_CONDA:-micromamba}" list --no-pip --prefix "$p/env"
    expect 0 ancient greet 3.9.1 2.5
    install_into "$p"
    expect 0 "already installed"
    installer "$FIXTURES/env.run" --prefix "$p" --uninstall
    rmdir "$p"
}

@test "scripts start where the prefix is too long for a first line, or has a space" {
    local p
    for p in "$PWD/$(printf 'long%.0s' {1..30})" "$PWD/a b"; do
        install_into "$p"
        expect 0
        expect_equal "$(head -n 1 "$p/env/bin/greet")" '#!/bin/sh'
        expect_environment "$p"
    done
    expect_output "cannot bear the space"
}

@test "a prefix that the packages cannot take is refused before anything is written" {
    install_into "$PWD/$(printf 'long%.0s' {1..60})"
    expect 3 "room for a folder name of 247 bytes" "shorter"
    install_into "$PWD/a\$(b)"
    expect 3 'would take the sign "$"'
    expect_equal "$(ls)" ""
}

@test "a moved prefix is made anew, and --sanity knows the relocated files" {
    install_into "$PWD/first"
    mv first second
    install_into "$PWD/second"
    expect 0
    expect_environment "$PWD/second"
    flip_byte second/env/bin/tool -1
    run installer "$FIXTURES/env.run" --prefix second --sanity
    expect 2 "changed: env/bin/tool"
}

@test "a failed post-link script fails the install, which then goes on" {
    mkdir p
    touch p/stop
    install_into "$PWD/p"
    expect 4 "env.tool.post-link" "exit code 7"
    rm p/stop
    install_into "$PWD/p"
    expect 0
    expect_environment "$PWD/p"
    installer "$FIXTURES/env.run" --prefix p --uninstall
    [[ ! -e p/env ]]
}

@test "an upgrade removes a dropped package's files, relocated ones too" {
    install_into "$PWD/p"
    bundle env <<<'{name: env, artifacts: {env: {conda: {channels: [made], packages: [greet]}, into: env}}}'
    installer env.run --prefix p
    expect_equal "$(p/env/bin/greet) $(<p/env/lib/shared)" "greetings python"
    [[ ! -e p/env/bin/tool && ! -e p/env/share/read-only ]]
    installer env.run --prefix p --sanity
}

@test "every step counts as reading an environment, whose files keep their times in an upgrade" {
    bundle env <<'MANIFEST'
name: env
artifacts: {env: {conda: {channels: [made], packages: [greet]}, into: env}}
steps: [{name: through-path, run: 'true'}, {name: by-name, run: 'ls "$PREFIX/env"'}]
MANIFEST
    expect_equal "$(airpack inspect --json env.run | jq -c '[.steps[].uses]')" '[["env"],["env"]]'
    installer env.run --prefix p
    install_into "$PWD/p"
    install_into "$PWD/fresh"
    expect_equal "$(stat -c %Y p/env/lib/through-link)" "$(stat -c %Y fresh/env/lib/through-link)"
}

@test "the lock names no host, and answers without solving; with a filled store, without a client" {
    cp "$FIXTURES"/env.{yaml,lock} .
    run jq -r '.artifacts.env.files[] | "\(.channel) \(.name) \(.sha256)"' env.lock
    expect 0 "made noarch/greet-1-0.conda $(sha256_of "$FIXTURES/served/made/noarch/greet-1-0.conda")" \
        "made linux-64/ancient-1-0.tar.bz2 $(sha256_of "$FIXTURES/served/made/linux-64/ancient-1-0.tar.bz2")"
    run ! grep -F 127.0.0.1 env.lock
    run airpack build env.yaml --offline
    expect 1 "the store lacks" made/noarch/greet-1-0.conda
    forget_requests
    airpack build env.yaml --locked -j 1
    expect_equal "$(requests repodata)" 0
    cmp env.run "$FIXTURES/env.run"
    AIRPACK_CONDA=/nonexistent airpack build env.yaml --locked --level 1
}

@test "a package that differs from the lock is refused" {
    cp "$FIXTURES/env.yaml" .
    jq '(.artifacts.env.files[] | select(.name | test("greet")).sha256) = "0" * 64' "$FIXTURES/env.lock" >env.lock
    run airpack build env.yaml
    expect 1 "pinned SHA-256" made/noarch/greet-1-0.conda
}

@test "it solves for the target, and nothing of this host counts" {
    local case
    export CONDA_OVERRIDE_CUDA=12 CONDA_OVERRIDE_GLIBC=2.99
    for case in '1/glibc: "2.12"/' '2//' '3/glibc: "2.28"/' '5//cuda: "10.2"'; do
        IFS=/ read -r version target more <<<"$case"
        echo "{name: x, target: {$target}, artifacts: {x: {conda: {channels: made, packages: picky, $more}, into: .}}}" >x.yaml
        airpack lock x.yaml
        expect_equal "$(jq -r '.artifacts.x.files[].name' x.lock)" "linux-64/picky-$version-0.conda"
    done
}

@test "a secret reaches neither lock nor bundle, from the manifest or from the client's settings" {
    of "$SERVER/t/SECRET/private/" ancient
    expect 0
    expect_equal "$(jq -r '.artifacts.x.files[].urls[]' x.lock)" "$SERVER/private/linux-64/ancient-1-0.tar.bz2"
    AIRPACK_CONDA=/nonexistent airpack build x.yaml --locked --cache empty --level 0
    run ! grep SECRET x.lock x.run
    conda_use_server "${SERVER/:\/\//://user:SECRET@}/~login=user:SECRET/"
    of made greet --level 0
    expect 0
    run ! grep -e SECRET -e "${SERVER#*//}" x.lock x.run
}

@test "a secret is on no command line and in no file that others can read; the user's settings still count" {
    local client=${AIRPACK_CONDA:-micromamba} channel
    install /dev/stdin client <<END
#!/bin/sh
{ echo "\$*" && [ "\$1" = create ] && stat -c 'mode %a' "\$CONDA_PKGS_DIRS/.."; } >>'$PWD/seen'
exec '$client' "\$@"
END
    echo "channel_alias: $SERVER" >mine.yml
    conda_use_server "$SERVER/nowhere"
    for channel in "$SERVER/t/SECRET/private" "http://me:SECRET\$HOME@${SERVER#*//}/~login=me:%53ECRET%24HOME/made"; do
        CONDARC=mine.yml AIRPACK_CONDA=$PWD/client of "$channel', 'made" ancient
        expect 0
        jq -e '.artifacts.x.files[0].urls' x.lock
    done
    run ! grep -e SECRET -e 'mode .[^0]' -e 'mode ..[^0]' seen
    expect_equal "$(grep -c 'mode 700' seen)" 2
    conda_use_server "$SERVER"
    echo "channels: ['$SERVER/unasked']" >>"$HOME/.condarc"
    of "made', '$SERVER/t/SECRET/private" ancient
    expect 0
    expect_equal "$(jq -r '.artifacts.x.files[0].channel' x.lock)" made
    expect_equal "$(requests unasked)" 0
    for channel in t/SECRET/private me:SECRET@example.org/private; do
        of "$channel" ancient
        expect 1 "its whole URL"
    done
}

@test "a package from a channel that only the client's settings name is refused" {
    mkdir empty
    conda_package other empty ancient-2-0.conda
    conda_index other
    printf '%s\n' "channels: ['file://$PWD/other']" "mirrored_channels: {other: ['file://$PWD/other', 'file://$PWD/other']}" \
        "custom_multichannels: {several: ['$SERVER/made']}" >>"$HOME/.condarc"
    for channel in made "$SERVER/made" several; do
        of "$channel" ancient
        expect 1 "chose ancient from file://$PWD/other, a channel that the manifest does not name" MAMBA_MIRRORED_CHANNELS
        [[ ! -e x.run ]]
    done

    export MAMBA_MIRRORED_CHANNELS='{}'
    of several ancient --level 0
    expect 0
    expect_equal "$(jq -r '.artifacts.x.files[] | "\(.channel) \(.name)"' x.lock)" "made linux-64/ancient-1-0.tar.bz2"
    of "file://$PWD/other" made::picky=1 --level 0
    expect 0
}

@test "what cannot be solved is explained" {
    of made "'tool>9'"
    expect 1 "artifact x" failed tool
    of made tool --offline
    expect 1 "airpack lock"
    run env -u AIRPACK_CONDA PATH="$BUILD" airpack build x.yaml
    expect 1 "micromamba, mamba or conda" AIRPACK_CONDA
}

@test "mistakes in the manifest are named" {
    of ./folder tool
    expect 1 "x.yaml:1" file:///PATH
    of made --force
    expect 1 "a package is named as in"
    run bundle x <<<'{name: x, artifacts: {x: {conda: {channels: made, packages: tool}}}}'
    expect 1 '`into`'
}

@test "a package that lacks a file, leaves the environment or needs conda is refused" {
    mkdir -p empty outward
    conda_package bad empty lacking-1-0.conda '{"also_listed": [{"_path": "lib/gone"}]}'
    ln -s ../.. outward/lib
    conda_package bad outward outward-1-0.conda
    put follower/lib/file 644 text
    conda_package bad follower follower-1-0.conda '{"depends": ["outward"]}'
    put early/bin/.early-pre-link.sh 644 true
    conda_package bad early early-1-0.conda
    conda_index bad
    of "file://$PWD/bad" lacking
    expect 1 lacking-1-0.conda "lists the file lib/gone"
    of "file://$PWD/bad" follower
    expect 1 "lib/file does not stay in the environment"
    of "file://$PWD/bad" early
    expect 1 "pre-link script"
}

@test "a repacked environment is not relocated or linked again, and keeps its activation" {
    install_into "$PWD/p"
    installer "$FIXTURES/env.run" --prefix p --repack built.run
    mv p first
    run installer built.run
    expect 0
    refute_output post-link
    diff -r --no-dereference -x .airpack first p
    expect_equal "$(bash -c '. p/activate; echo "$TOOL_HOME $TOOL_DATA $CC"')" "$PWD/p/env/share $PWD/p/env/data my-cc"
    installer built.run --sanity
}
