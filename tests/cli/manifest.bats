#!/usr/bin/env bats
# Reading manifests: `airpack check` and `init`.
# shellcheck disable=SC2016 # the manifests' variables are for their steps
load ../lib/common

# check_with LINES: checks a manifest with these lines after its name and first artifact.
check_with() {
    printf 'name: m\nartifacts:\n  a: {url: "https://example.org/a.tgz"}\n%b\n' "$1" >m.yaml
    run airpack check m.yaml
}

# refused LINES MESSAGE...
refused() {
    check_with "$1"
    expect 1 "${@:2}"
}

accepted() {
    check_with "$1"
    expect 0 "is valid"
}

@test "init writes a manifest that builds and installs, and never overwrites" {
    run airpack init tool
    expect 0 "airpack build tool.yaml"
    airpack build tool.yaml
    installer tool.run --prefix prefix
    [[ -d prefix/bin ]]
    echo mine >tool.yaml
    run airpack init tool
    expect 1 "tool.yaml exists already"
    expect_equal "$(<tool.yaml)" mine
}

@test "an unknown key is named with its file, line and the nearest known key" {
    refused 'stepz: []' 'm.yaml:4: unknown key "stepz"' 'Did you mean "steps"?'
    refused '  b:\n    url: https://example.org/b\n    sha265: x' 'm.yaml:6: unknown key "sha265" in artifacts.b' '"sha256"?'
    refused 'requires: {comands: [make]}' 'Did you mean "commands"?'
}

@test "a key in the wrong place is told where it belongs, and no unlike key is suggested" {
    refused 'requires: {glibc: 2.12}' 'It belongs under target.'
    refused 'unpack: true' 'It belongs under artifacts.NAME.'
    refused '  unpack: true' 'Indent it further'
    refused '  steps: [{name: s, run: make}]' 'belongs at the top level'
    refused 'steps:\n  build:\n    run: make' 'starts with "- name: ..."'
    refused 'steps: [{name: s, run: ./configure --with=x,y}]' 'a value that has a comma'
    refused '  b: {url: "https://example.org/b", dest: x}' 'The keys here are' into
    refute_output "Did you mean"
}

@test "a requirement, condition or path that cannot mean what was typed is refused" {
    refused 'requires: {memory: 8}' 'Give its unit'
    refused 'requires: {cpu: 4}' 'not a number of cores'
    refused 'requires: {distro: centos7}' '"centos==7"'
    refused 'requires: {distro: RedHat}' 'ID is rhel'
    refused 'target: {glibc: 217}' 'looks like 2.12'
    refused 'prefix: opt/tool' 'must start with /'
    refused 'prefix: /opt/$USER' 'variables have no meaning'
    refused 'steps: [{name: s, run: make, creates: [lib/*.so]}]' 'patterns and variables have no meaning'
    refused 'env: {PATH: $PREFIX/bin}' 'no command of the host' 'give a list'
    refused 'env: {PATH: [~/bin]}' '~ has no meaning'
    local step='options: {a: x, b: y}\nsteps:\n- name: s\n  run: make\n  when:'
    refused "$step a=x and b=y" 'no "and"'
    refused "$step a=\"x\"" 'no quotes around a value'
    refused "$step a=x,a=y" 'can never hold'
}

@test "a value of the wrong form says what the right one is" {
    refused '  b: {url: "https://example.org/b", sha256: abc}' 'm.yaml:4: artifacts.b.sha256' '64 hex digits'
    refused "  b: {url: \"https://example.org/b\", sha256: $(printf '%032d' 0)}" 'as long as an MD5'
    refused '  b: {url: "https://example.org/b", unpack: maybe}' 'true or false'
    refused '  b: {url: "https://example.org/b", into: ../x}' 'has ".." in it'
    refused '  b: {url: "https://example.org/b", into: /opt}' 'must be a relative path'
    refused '  b/c: {url: "https://example.org/b"}' 'a name takes'
    refused 'requires: {memory: lots}' 'such as 500M'
    refused 'requires: {commands: [gcc>=4.8,<6]}' 'in quotes'
    refused 'env: {PREFIX: /x}' 'the installer sets this variable itself'
    refused 'target: {arch: sparc}' 'makes bundles for'
    refused 'steps: [{name: s}]' '"run" is missing'
}

@test "an artifact needs one source, and keys that suit it" {
    refused '  b: {into: x}' 'artifact b has no source'
    refused '  b: {url: "https://example.org/b", path: .}' 'both url and path'
    refused '  b: {url: "https://example.org/b", strip: 1}' 'strip needs "unpack: true"'
    refused '  b: {url: "https://example.org/"}' 'Give one with `filename`'
    refused '  b: {path: nowhere}' 'cannot read nowhere' "manifest's folder"
    refused '  b: {path: ., unpack: true}' 'is a folder'
    refused '  b: {path: ., license: MIT}' 'goes under `spdx`'
}

@test "names that lead nowhere are caught" {
    refused 'steps: [{name: s, run: "true", in: b}]' 'step s: there is no artifact "b". Did you mean "a"?'
    refused 'steps: [{name: s, run: "true", when: gpu=yes}]' 'no option "gpu"'
    refused 'options: {gpu: {default: "yes", choices: [yes, no]}}\nrequires: {root: {needed: true, when: gpu=true}}' \
        '"true" is not among the choices'
    refused 'options: {gpu: {default: maybe, choices: [yes, no]}}' 'not among its choices'
    refused 'steps:\n- {name: s, run: "true"}\n- {name: s, run: "true"}' 'm.yaml:6: a step named s stands on line 5'
    refused '  b: {path: ., when: x=1}\noptions: {x: "1"}\nsteps: [{name: s, run: "true", in: b}]' 'only when x=1'
    refused '  b: {path: ., into: lib}\nsteps: [{name: s, run: ls "$ARTIFACTS/b"}]' 'goes to $PREFIX/lib'
}

@test "a variable is refused where it would have no value" {
    refused 'env: {PATH: [$ARTIFACTS/a]}' 'm.yaml:4: env.PATH: $ARTIFACTS has no value here' "a step's"
    refused 'env: {CACHE: "${HOME}/cache"}' '$HOME has no value here'
    refused 'env: {PATH: "$PATH:$PREFIX/bin"}' '$PATH has no value here' 'give a list'
    refused 'env: {A: $B/x, B: $PREFIX}' '$B has no value here'
    refused 'steps: [{name: s, run: "true", check: "ls $ARTIFACTS/a"}]' 'gone when --sanity runs it'
    refused 'requires: {checks: [{run: "sh $ARTIFACTS/a/probe", message: m}]}' 'before anything is unpacked'
    refused 'options: {gpu: x}\nsteps: [{name: s, run: test $OPT_gpu = x}]' 'no option sets $OPT_gpu' 'give: OPT_GPU'
    refused 'env: {A: "${OPT_CUDA}"}' 'no option sets $OPT_CUDA'
    accepted 'steps: [{name: s, run: "OPT_FLAGS=-O2; cc $OPT_FLAGS ${OPT_MORE-}"}]'
    echo '{name: m, artifacts: {a: {path: .}}, env: {B: $PREFIX, PATH: "$B/bin:$PATH", R: $ORIGIN/$HOMELY}}' >m.yaml
    airpack check m.yaml
}

@test "a script that the shell cannot read is refused before it travels" {
    refused 'steps:\n- name: s\n  run: |\n    if true; then\n      touch ran' 'm.yaml:6: bash cannot read this script' 'syntax error'
    [[ ! -e ran ]]
    refused 'steps: [{name: s, run: make\xc2\xa0install}]' 'no-break space (U+00A0) before "install"'
}

@test "a script that would run as something else than it looks is refused" {
    local step='steps:\n- name: s\n  run:' style
    for style in '' ' >' ' cd x'; do
        refused "$step$style"'\n    make\n    make install' 'm.yaml:6: YAML would join' 'Write "run: |"'
    done
    refused "$step"'\n  - make\n  - make install' 'with no dashes'
    refused "$step"' |\n    cat <<END\n      END\n    make' 'here-document in the script has no end'
    refused "$step"' |\n    true\n    make \\ \n      install' 'line 2 of the script has a space after its backslash'
    refused "$step"' export A=\xe2\x80\x9cb c\xe2\x80\x9d' 'a curly quote'
    refused "$step"' ./configure \xe2\x80\x93prefix=x' 'a long dash'
    accepted "$step"' |\n    echo "a \xe2\x80\x93 b" \\\n      c # \xe2\x80\x9cd\xe2\x80\x9d\n    cat <<END\n    \xe2\x80\x9ce\n    END'
    accepted "$step"'\n    make'
    accepted "$step"' "make\\nmake\n    install"'
}

@test "a build warns of a path that a step names and nothing provides" {
    mkdir tree
    touch cuda_8.run tree/configure
    run bundle m <<'END'
name: m
artifacts: {cuda: {path: cuda_8.run}, patches: {path: tree}, source: {path: tree}}
steps:
  - {name: wrong, run: 'sh "$ARTIFACTS/cuda/cuda.run"; cp $ARTIFACTS/patch/configure .'}
  - {name: build, in: source, run: make}
  - name: right
    run: |
      mkdir -p build && cp $ARTIFACTS/cuda/cuda_8.run "$ARTIFACTS/copy"
      ls $ARTIFACTS/build/x $ARTIFACTS/source/program $ARTIFACTS/patches/*.diff $ARTIFACTS/$x $ARTIFACTS/patches/configure
END
    expect 0 'step wrong names $ARTIFACTS/cuda/cuda.run, which the bundle lacks' 'is "cuda_8.run"' \
        'step wrong names $ARTIFACTS/patch/configure' '"patches"'
    refute_output "step right"
}

@test "a step uses the artifacts that it mentions, and those that no step names" {
    mkdir data
    bundle m <<'END'
name: m
artifacts:
  {one: {path: data}, two: {path: data}, three: {path: data}, four: {path: data}, unnamed: {path: data},
   lib: {path: data, into: opt/lib}, jdk: {path: data, into: jdk}, tool: {path: data, into: tool}}
env: {PATH: [jdk/bin, tool/bin]}
steps:
  - {name: variables, run: 'ls "$ARTIFACTS"/one ${ARTIFACTS}/"two"/ $ARTIFACTS/other "$PREFIX/jdk"'}
  - {name: relative, run: 'one --flag "$PREFIX/opt/library"; cat ./two/file; cd three'}
  - {name: beside, in: one, run: 'cat two/file ../three/file'}
  - {name: env, env: {A: $ARTIFACTS/four, B: [opt/lib/bin]}, run: 'true'}
  - {name: check, uses: [tool], run: 'true', check: 'ls "$PREFIX/opt"'}
END
    run jq -r '.steps[] | .uses | join(" ")' <<<"$(airpack inspect --json m.run)"
    expect_equal "$output" "jdk one two unnamed
jdk two three unnamed
jdk three unnamed
jdk four lib unnamed
tool jdk lib unnamed"
}

@test "a manifest as people save it gives the same bundle" {
    echo data >file
    local sum
    sum=$(sha256_of file)
    printf 'name: m\nversion: "3.10"\nartifacts:\n  a: {path: file, sha256: %s}\nsteps:\n  - name: s\n    run: |\n      echo a\n      echo b\n' \
        "$sum" >clean.yaml
    airpack build clean.yaml -o clean.run
    sed 's/$/\r/' clean.yaml >crlf.yaml
    { printf '\xef\xbb\xbf' && cat clean.yaml; } >bom.yaml
    iconv -t UTF-16 crlf.yaml >utf16.yaml
    sed "s/$sum/${sum^^}/" clean.yaml >upper.yaml
    sed 's/"3.10"/3.10/' clean.yaml >unquoted.yaml
    sed 's/^name: /name:\t/' clean.yaml >tab-after-colon.yaml
    { echo --- && cat clean.yaml && printf '\n\n# end'; } >marked.yaml
    local variant
    for variant in crlf bom utf16 upper unquoted tab-after-colon marked; do
        airpack build $variant.yaml -o $variant.run
        cmp clean.run $variant.run
    done
}

@test "where YAML would misread a file, the message names the cause" {
    refused 'steps:\n\t- name: s' 'm.yaml:5' 'indented with a tab'
    refused 'description: caf\xe9 au lait' 'm.yaml:4: not UTF-8 text'
    refused 'version: \xe2\x80\x9c1.0\xe2\x80\x9d' 'curly quote'
    refused 'name: again' 'the key "name" stands twice; the first is on line 1'
    refused 'description: "open\nprefix: /opt/m\nshell: sh' 'm.yaml:4' 'A quote is not closed'
    refused 'version:\xc2\xa01\nprefix: /opt/m' 'm.yaml:4' 'no-break space'
    refused '```' 'Markdown fence'
    refused '<<<<<<< HEAD\nversion: 1\n=======' 'm.yaml:4' 'merge conflict'
    refused 'steps:\n- name: s\n  run: "$PREFIX/bin/tool" --version' 'm.yaml:6' '"run: |"'
    refused '---\nname: n' 'a second document'
    refused 'steps:\n- name: s\n  run: ! grep -q x y' 'starts with "!"'
    refused '  b: {url:https://user:secret@example.org/b}' 'm.yaml:4'
    refute_output secret
    : >m.yaml
    run airpack check m.yaml
    expect 1 "m.yaml is empty"
}

@test "anchors and merges work" {
    bundle m <<'END'
name: m
artifacts: {}
steps:
  - &first {name: one, run: "true", env: {A: b}}
  - &second {<<: *first, name: two, check: "true"}
  - {<<: [*first, *second], name: three}
END
    expect_equal "$(airpack inspect --json m.run | jq -c '.steps[2] | [.name, .env.A, .check]')" '["three","b","true"]'
    expect_equal "$(airpack inspect --json m.run | jq -c '.steps[1] | [.name, .env.A]')" '["two","b"]'
}

@test "past the limits of size and nesting a manifest is refused" {
    refused "description: $(printf '[%.0s' {1..500})" 'nested deeper than the limit of 20 levels'
    local bomb='x0: &x0 [a,a,a,a,a,a,a,a,a,a]' level
    for level in {1..9}; do
        bomb+="\\nx$level: &x$level [$(printf "*x$((level - 1)),%.0s" {1..10})]"
    done
    refused "$bomb" 'more than the limit of 200000 values'
    run airpack check /dev/zero
    expect 1 "larger than the limit"
}

@test "usage errors exit 1 and say what is right" {
    run airpack biuld
    expect 1 "Did you mean build?"
    run airpack build
    expect 1 "Usage: airpack build"
    run airpack build m.yaml --ofline
    expect 1 "Did you mean --offline?"
    run airpack build m.yaml --level 99
    expect 1 "from 0 to 19"
    run airpack build m.yaml
    expect 1 "there is no manifest m.yaml"
    touch m.yaml m.run
    run airpack build m
    expect 1 "Did you mean m.yaml?"
    run airpack build m.run
    expect 1 "Give the manifest"
    run airpack build tensorflow
    expect 1 "The stacks are: tf-r1.3-centos6, "
    run airpack install m.run
    expect 1 "sh NAME.run --help"
    run airpack build --help
    expect 0 "--locked"
}
