#!/usr/bin/env bats
# The `pip` source kind, against an index on loopback.
# shellcheck disable=SC2016 # requirements files have variables of their own

load ../lib/common
load ../lib/server
load ../lib/pip

publish_versions() {
    wheel app-1.0 'License: MIT' 'Requires-Dist: Lib.Core (>=1)' 'Requires-Dist: old ; python_version < "3.7"' \
        'Requires-Dist: absent ; sys_platform == "win32"' 'Requires-Dist: fast[more] ; extra == "Go_Fast"' \
        'Requires-Dist: x @ git+https://example.org/x ; extra == "dev"' '' 'Requires-Dist: in-the-description'
    wheel lib_core-1.0
    wheel lib_core-2.0 'Requires-Python: >=3.7'
    ATTRIBUTES='data-requires-python="&gt;=3.8"' wheel lib_core-3.0
    wheel old-1.0
    wheel fast-1.0 'Requires-Dist: c ; extra == "more"' 'Provides-Extra: more' 'Provides-Extra: Empty_One'
    wheel late-1.0 'Requires-Dist: app[go-fast]'
    wheel a-1.0 'Requires-Dist: c>=2'
    wheel b-1.0 'Requires-Dist: c<2'
    wheel c-1.0
    wheel c-2.0
    wheel c-3.0b1
    ATTRIBUTES='data-yanked="it leaks"' wheel c-2.5
    wheel d-1.0 'Requires-Dist: c<2'
    wheel d-2.0 'Requires-Dist: c>=2'
    wheel d-3.0 'Requires-Dist: absent'
    wheel eager-1.0 'Requires-Dist: c>=3.0b1'
    wheel beta-1.0rc1
    local tags
    for tags in cp36-cp36m-{manylinux1_x86_64,manylinux2010_x86_64,manylinux_2_17_x86_64,win_amd64} \
        cp38-cp38-manylinux2010_x86_64 cp39-abi3-manylinux_2_28_x86_64; do
        wheel "native-1.0-$tags"
    done
}

publish_sources() {
    wheel setuptools-40.0
    wheel wheel-0.30
    wheel mixed-1.0
    sdist mixed-2.0 setup.py 'setup()'
    sdist egg-1.0 setup.py "open('$PWD/ran', 'w'); setup(install_requires=f(), setup_requires=['old'])" \
        src/egg.egg-info/PKG-INFO '' \
        src/egg.egg-info/requires.txt $'c\n[:python_version<"3"]\nabsent\n[test]\nabsent'
    sdist modern-1.0 pyproject.toml \
        $'[build-system]\nrequires = ["b"]\nbuild-backend = "b"\n[project]\ndependencies = ["a"]'
    sdist secretive-1.0 setup.py 'setup(install_requires=open("list").readlines())'
}

setup_file() {
    enter_sandbox
    publish_versions
    publish_sources
    start_server index
}

teardown_file() {
    stop_servers
}

teardown() {
    stop_servers
}

# manifest KEYS [GLIBC]: for PYTHON and INDEX.
manifest() {
    printf '%s\n' 'name: p' "target: {glibc: '${2-2.12}'}" \
        "artifacts: {wheels: {pip: {index: '${INDEX-$SERVER/simple}', python: '${PYTHON-3.6}', $1}}}" >p.yaml
}

lock() {
    manifest "$@"
    run airpack lock p.yaml --update
}

expect_set() {
    expect 0
    expect_equal "$(jq -r '.artifacts.wheels.resolved["requirements.txt"] | join(" ")' p.lock)" "$1"
}

expect_files() {
    expect 0
    expect_equal "$(jq -r '[.artifacts.wheels.files[].name] | sort | join(" ")' p.lock)" "$*"
}

@test "the artifact holds the closure for the target, and a list of it" {
    manifest 'packages: app'
    airpack build p.yaml
    installer p.run -x --target out
    expect_equal "$(cat out/wheels/requirements.txt)" $'app==1.0\nlib-core==1.0\nold==1.0'
    cmp {out/wheels,"$FIXTURES"/index/files}/app-1.0-py2.py3-none-any.whl
    expect_equal "$(jq -r '.artifacts.wheels.files[0] | .purl + " " + .license' p.lock)" 'pkg:pypi/app@1.0 MIT'

    forget_requests
    airpack build p.yaml --offline --locked -o again.run
    airpack build p.yaml --cache fresh -o fresh.run
    cmp p.run again.run
    cmp p.run fresh.run
    expect_equal "$(requests simple)" 0
}

@test "markers and Requires-Python follow the target" {
    PYTHON=3.7 lock 'packages: app'
    expect_set 'app==1.0 lib-core==2.0'
    PYTHON=3.8 lock "packages: [app, 'absent; python_version < \"3.8\"']"
    expect_set 'app==1.0 lib-core==3.0'
    lock 'packages: lib.core>1'
    expect 1 'lib-core 2.0: it needs Python >=3.7'
    lock 'packages: lib.core>2'
    expect 1 'lib-core 3.0: needs Python >=3.8'
}

@test "extras bring their packages, also when asked for late" {
    lock 'packages: [app, late]'
    expect_set 'app==1.0 c==2.0 fast==1.0 late==1.0 lib-core==1.0 old==1.0'
    lock "packages: 'app[dev]'"
    expect 1 'app 1.0: one of its requirements is of no use offline' 'version control'
    lock "packages: 'app[go_fast]', dependencies: false"
    expect_set 'app==1.0'
}

@test "a mistyped extra is refused in the manifest, and passed over in a requirements file" {
    lock "packages: 'fast[mroe]'"
    expect 1 'has no extra "mroe". It declares: [more, Empty_One]'
    echo 'fast[stale]' >r.txt
    lock "packages: 'fast[empty-one]', requirements: r.txt"
    expect_set 'fast==1.0'
}

@test "wheels suit both the target's glibc and its pip" {
    lock 'packages: native'
    expect_files native-1.0-cp36-cp36m-manylinux1_x86_64.whl
    lock 'packages: native, pip_version: 21.3'
    expect_files native-1.0-cp36-cp36m-manylinux2010_x86_64.whl
    lock 'packages: native, pip_version: 21.3' 2.28
    expect_files native-1.0-cp36-cp36m-manylinux_2_17_x86_64.whl
    PYTHON=3.8 lock 'packages: native'
    expect_files native-1.0-cp38-cp38-manylinux2010_x86_64.whl
    PYTHON=3.10 lock 'packages: native' 2.28
    expect_files native-1.0-cp39-abi3-manylinux_2_28_x86_64.whl
    PYTHON=3.10 lock 'packages: native' 2.17
    expect 1 'native 1.0: wheels for another Python or platform'
    lock 'packages: native, platform: manylinux2010_x86_64'
    expect 1 'p.yaml:3' 'needs pip 19.0' pip_version
    lock 'packages: native, platform: manylinux2014_x86_64'
    expect 1 'needs glibc 2.17, but the target has 2.12'
    lock 'packages: native, platform: win_amd64'
    expect 1 'no tag for Linux on x86_64'
}

@test "the resolver goes back, and explains a conflict" {
    lock 'packages: [c, d, b]'
    expect_set 'b==1.0 c==1.0 d==1.0'
    lock 'packages: d, constraints: [c<2, app==9]'
    expect_set 'c==1.0 d==1.0'
    lock 'packages: [a, b]'
    expect 1 'a 1.0 needs c>=2, and b 1.0 needs c<2'
    lock 'packages: d>2'
    expect 1 "d 3.0 needs absent; no such package was found at $SERVER/simple"
}

@test "pre-releases and yanked releases come only when asked for" {
    lock 'packages: [c, beta]'
    expect_set 'beta==1.0rc1 c==2.0'
    lock 'packages: [c, eager]'
    expect_set 'c==3.0b1 eager==1.0'
    lock 'packages: c, pre: true'
    expect_set 'c==3.0b1'
    lock 'packages: c==2.5'
    expect 0 'was yanked'
    lock "packages: 'c>2,<3'"
    expect 1 'c 2.5: yanked' 'it leaks'
}

@test "a change of the manifest keeps the locked versions that still fit" {
    lock 'packages: c<2'
    manifest 'packages: [c, old]'
    run airpack lock p.yaml --locked
    expect 1
    run airpack lock p.yaml
    expect_set 'c==1.0 old==1.0'
    lock 'packages: [c, old]'
    expect_set 'c==2.0 old==1.0'
}

@test "source packages come with what they need to build, and none of their code runs" {
    lock 'packages: egg'
    expect_output 'egg-1.0.tar.gz is source'
    expect_set 'c==2.0 egg==1.0'
    expect_equal "$(jq -c '.artifacts.wheels.resolved["build-requirements.txt"]' p.lock)" \
        '["old==1.0","setuptools==40.0","wheel==0.30"]'
    [[ ! -e $FIXTURES/ran ]]
    lock 'packages: egg, pip_version: 19.0'
    expect 1 'its build needs setuptools>=40.8.0'
    lock 'packages: modern'
    expect 1 'modern 1.0' 'takes pip 19.0' pip_version
    lock 'packages: modern, pip_version: 19.0'
    expect_set 'a==1.0 c==2.0 modern==1.0'
    expect_files {a-1.0,b-1.0,c-1.0,c-2.0}-py2.py3-none-any.whl modern-1.0.tar.gz
}

@test "dependencies that only code can tell must be stated" {
    lock 'packages: secretive'
    expect 1 'secretive-1.0.tar.gz comes only as source' 'dependencies_of: {secretive: [...]}'
    lock 'packages: secretive, dependencies_of: {Secretive: [old]}'
    expect_set 'old==1.0 secretive==1.0'
    lock 'packages: secretive, dependencies_of: {secretive: []}, build_packages: absent'
    expect 1 'to build secretive-1.0.tar.gz' 'its build needs absent'
}

@test "what setup.py adds only on another Python than its author's is found, or asked about" {
    local script=$'r = ["c"]\nif TEST:\n    r.append("old")\nsetup(install_requires=r)' more="extra_index: '$SERVER/simple'"
    sdist aged-1.0 setup.py "${script/TEST/sys.version_info < (3, 4)}" aged.egg-info/requires.txt c
    sdist vague-1.0 setup.py "${script/TEST/older(sys.version_info)}" vague.egg-info/requires.txt c
    local INDEX=file://$PWD/index/simple
    PYTHON=2.7 lock "packages: aged, $more"
    expect_set 'aged==1.0 c==2.0 old==1.0'
    lock "packages: aged, $more"
    expect_set 'aged==1.0 c==2.0'
    lock "packages: vague, $more"
    expect 1 'also asks for: old' 'dependencies_of: {vague: [old]}'
    lock "packages: vague, dependencies_of: {vague: []}, $more"
    expect_set 'c==2.0 vague==1.0'
}

@test "the choice between wheel and source can be steered" {
    lock 'packages: mixed'
    expect_set 'mixed==2.0'
    lock 'packages: mixed, prefer_binary: true'
    expect_set 'mixed==1.0'
    lock "packages: mixed, only_binary: ':all:'"
    expect_set 'mixed==1.0'
    lock 'packages: mixed<2, no_binary: Mixed'
    expect 1 'mixed 1.0: wheels, which no_binary rules out'
}

@test "requirements files are read as people write them" {
    mkdir lists
    printf '\xef\xbb\xbf# a comment \\\r\nd \\\r\n  <3  # why\r\n\r\n-c limits.txt\r\n-r../more.txt\r\n' >lists/all.txt
    echo 'c<2' >lists/limits.txt
    printf '%s\r\n' "old @ $SERVER/files/old-1.0-py2.py3-none-any.whl" 'beta==${BETA}' | iconv -t UTF-16 >more.txt
    BETA=1.0rc1 lock 'requirements: lists/all.txt'
    expect_set 'beta==1.0rc1 c==1.0 d==1.0 old==1.0'
    echo 'c' >lists/limits.txt
    BETA=1.0rc1 run airpack build p.yaml --locked
    expect 1 'does not have what the manifest asks for'
}

@test "--hash picks the file" {
    printf 'c \\\n  --hash=sha256:%s \\\n  --hash sha256:%064d\n' "$(sha256_of "$FIXTURES"/index/files/c-1.0-*)" 0 >r.txt
    lock 'requirements: r.txt'
    expect_set 'c==1.0'
    printf 'c==2.0 --hash=sha256:%064d\n' 0 >r.txt
    lock 'requirements: r.txt'
    expect 1 'c 2.0: files whose SHA-256 no --hash gives'
}

@test "a digest in a URL holds against the lock too" {
    local file=files/old-1.0-py2.py3-none-any.whl
    lock "packages: '$SERVER/$file#sha256=$(sha256_of "$FIXTURES/index/$file")'"
    expect_set 'old==1.0'
    manifest "packages: '$SERVER/$file#sha256=$(printf %064d 0)'"
    run airpack lock p.yaml
    expect 1 'wrong bytes'
}

@test "a bad line is refused with its place, before any download" {
    manifest 'requirements: r.txt'
    local line message
    while IFS='|' read -r line message; do
        printf 'old\n%s\n' "$line" >r.txt
        run airpack check p.yaml
        expect 1 r.txt:2 "$message"
        refute_output secret
    done <<'END'
c=1.0|name==1.2
c; python_version < 3|its marker
-e .|editable
./dist/c-1.0.tar.gz|local file
git+https://me:secret@example.org/x.git|`git` artifact
-r r.txt|includes itself
-r none.txt|No such file
--frobnicate|--frobnicate is no option
c --hash=md5:0|sha256
END
    lock "packages: 'c 1.0'"
    expect 1 p.yaml:3 'name==1.2'
}

@test "a JSON index with separate metadata spares the download of rejected wheels" {
    mkdir -p index/{files,simple/big}
    wheel big-1.0
    local files=() version
    for version in 1.0 2.0 3.0; do
        printf 'Name: big\nRequires-Python: <=3.%d\n' $((7 - ${version%.0})) \
            >"index/files/big-$version-py2.py3-none-any.whl.metadata"
        files+=("big-$version-py2.py3-none-any.whl")
    done
    jq -n --arg sum "$(sha256_of index/files/big-1.0-*.whl)" '{meta: {"api-version": "1.1"}, files: [$ARGS.positional[] |
        {filename: ., url: ("/files/" + .), hashes: {sha256: $sum}, yanked: false, "core-metadata": true}]}' \
        --args "${files[@]}" >index/simple/big/index.html
    start_server index
    lock 'packages: big'
    expect_set 'big==1.0'
    expect_equal "$(requests '.whl ') $(requests '.metadata ')" '1 3'
    rm index/files/big-1.0-*.metadata
    lock 'packages: big<2'
    expect_set 'big==1.0'
}

@test "pages and metadata are fetched side by side" {
    INDEX=$SERVER/~together=3/simple lock 'packages: [old, beta, c]'
    expect_set 'beta==1.0rc1 c==2.0 old==1.0'
}

@test "indexes: several, redirected, mirrored, on disk, or a page of links" {
    wheel old-2.0
    mkdir flat
    cp index/files/* flat
    echo '<A HREF=old-2.0-py2.py3-none-any.whl>' >flat/index.html
    lock "packages: [old, beta], extra_index: 'file://$PWD/index/simple/'"
    expect_set 'beta==1.0rc1 old==2.0'
    lock "packages: [old, beta], find_links: 'file://$PWD/flat/'"
    expect_set 'beta==1.0rc1 old==2.0'
    INDEX=$SERVER/~to=%2F/simple lock 'packages: old'
    expect_equal "$(jq -r '.artifacts.wheels.files[0].urls[0]' p.lock)" "$SERVER/files/old-1.0-py2.py3-none-any.whl"
    INDEX=https://index.invalid/simple manifest 'packages: old'
    run airpack lock p.yaml --update --mirror "https://index.invalid/=file://$PWD/index/"
    expect_set 'old==2.0'
    grep -qF https://index.invalid/files/old-2.0 p.lock
}

@test "an index that fails is not taken for one that lacks the package" {
    lock "packages: old, extra_index: '$SERVER/~status=403/simple'"
    expect 1 'the page of old' 'HTTP 403'
    INDEX=http://index.invalid/simple http_proxy=$SERVER lock 'packages: old'
    expect 1 'allow_http'
}

@test "an index's password reaches no lock, bundle or message" {
    mkdir private
    cp -r "$FIXTURES/index/." private
    start_server private
    printf '%s\n' "--extra-index-url=http://me:\${TOKEN}@${SERVER#*//}/simple" old >r.txt
    INDEX=file://$PWD/none manifest 'requirements: r.txt'
    TOKEN=hunter2 airpack build p.yaml 2>log
    TOKEN=hunter2 airpack build p.yaml --cache fresh --locked 2>>log
    expect_equal "$(requests '.whl - me:hunter2')" 2
    airpack inspect p.run --json >>log
    run grep -l hunter2 log p.lock p.run
    expect 1
}

@test "a list in setup.py that goes on in the next line is not taken for the whole" {
    sdist wrapped-1.0 setup.py $'setup(\n  install_requires=[\n    "c",\n  ]\n  + more,\n)'
    sdist plain-1.0 setup.py $'f(x[0])\ninstall_requires = ["old"]\nsetup(\n  install_requires=install_requires\n)'
    INDEX=file://$PWD/index/simple lock 'packages: wrapped, extra_index: '"$SERVER/simple"
    expect 1 'dependencies_of: {wrapped: [...]}'
    INDEX=file://$PWD/index/simple lock 'packages: plain, extra_index: '"$SERVER/simple"
    expect_set 'old==1.0 plain==1.0'
}

@test "the default pip is no newer than that of Debian 10 or Ubuntu 20.04" {
    export INDEX=file://$PWD/index/simple
    wheel n-1.0-py3-none-manylinux1_x86_64
    wheel n-2.0-py3-none-manylinux2010_x86_64
    wheel n-3.0-py3-none-manylinux_2_28_x86_64
    PYTHON=3.7.3 lock 'packages: n' 2.28
    expect_set 'n==1.0'
    PYTHON=3.8.10 lock 'packages: n' 2.31
    expect_set 'n==2.0'
    PYTHON=3.8.11 lock 'packages: n' 2.31
    expect_set 'n==3.0'
}

@test "an index is asked for JSON first" {
    INDEX=$SERVER/~accept=application%2Fvnd.pypi.simple.v1+json/simple lock 'packages: old'
    expect_set 'old==1.0'
    INDEX=$SERVER/~accept=text%2Fhtml/simple lock 'packages: old'
    expect 1 'HTTP 406'
}

@test "an index's SHA-512 is checked, and the lock gets the SHA-256" {
    wheel old-1.0
    local file=index/files/old-1.0-py2.py3-none-any.whl
    sed -i "s/sha256=[0-9a-f]*/sha512=$(sha512sum <"$file" | cut -c1-128)/" index/simple/old/index.html
    INDEX=file://$PWD/index/simple lock 'packages: old'
    expect 0
    expect_equal "$(jq -r '.artifacts.wheels.files[0].sha256' p.lock)" "$(sha256_of "$file")"
    flip_byte "$file" 50
    AIRPACK_CACHE=$PWD/empty INDEX=file://$PWD/index/simple lock 'packages: old'
    expect 1 'wrong bytes' sha512
}

@test "a file that differs from the index's digest is refused" {
    wheel old-1.0
    flip_byte index/files/old-1.0-*.whl 50
    INDEX=file://$PWD/index/simple lock 'packages: old'
    expect 1 'wrong bytes'
}

@test "versions, specifiers, markers and tags agree with pip's own library" {
    local wheels=(/usr/share/python-wheels/pip-*.whl)
    PYTHONPATH=${wheels[0]} python3 -S "$ROOT/tests/lib/pip_oracle.py" >expected
    (($(wc -l <expected) > 16000))
    pip_judge 3.6.2 <expected >answered
    diff expected answered >differences || fail "$(head -20 differences)"
}
