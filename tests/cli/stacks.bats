#!/usr/bin/env bats
# The shipped stacks' manifests, and the shell code that they share. tests/real/stacks*.bats runs their steps.

load ../lib/common

STACKS=(tf-r1.3-centos6 tf1.1-fedora tf1.12-ubuntu16.04 tf1.15-ubuntu18.04)

# step SCRIPT: runs it as the installer would, after loading the shared code.
step() {
    mkdir -p prefix
    PREFIX=$PWD/prefix CUDA_DEFAULT_LINK=$PWD/default-cuda \
        bash -eo pipefail -c 'for file in "$ROOT"/manifests/lib/*.bash; do . "$file"; done; '"$1" step "${@:2}"
}

@test "list names every stack, and each has a page" {
    run airpack list
    expect 0 "${STACKS[@]}"
    local manifest
    for manifest in "$ROOT"/manifests/*.yaml; do
        [[ -s $ROOT/docs/stacks/$(basename "$manifest" .yaml).md ]] || fail "$manifest has no page"
    done
}

@test "every stack is found by its name, and is valid" {
    local stack
    for stack in "${STACKS[@]}"; do
        run airpack check "$stack"
        expect 0 "$stack"
        grep -qx "name: $stack" "$ROOT/manifests/$stack.yaml"
    done
}

@test "an installed airpack finds the stacks and their shared files" {
    mkdir -p usr/bin usr/share/airpack
    cp "$BUILD/airpack" usr/bin
    cp -r "$ROOT/manifests" usr/share/airpack
    rm usr/share/airpack/manifests/tf1.1-fedora.yaml
    run usr/bin/airpack list
    expect 0 tf-r1.3-centos6
    refute_output tf1.1-fedora
    run usr/bin/airpack check tf-r1.3-centos6
    expect 0
}

@test "every download has a well-formed digest, and the flagship pins 30 for Bazel" {
    local stack manifest
    for stack in "${STACKS[@]}"; do
        manifest=$ROOT/manifests/$stack.yaml
        expect_equal "$(grep -cE '^ +sha256: [0-9a-f]{64}$' "$manifest")" "$(grep -cE '^ +url:' "$manifest")"
    done
    manifest=$ROOT/manifests/tf-r1.3-centos6.yaml
    local only pinned
    only=$(sed -n '/only: \[/,/\]/p' "$manifest" | tail -n +2 | grep -oE '\w+' | sort)
    pinned=$(sed -n '/extra:/,$s/^ \{8\}\(\w\+\):$/\1/p' "$manifest" | sort)
    expect_equal "$only" "$pinned"
    expect_equal "$(wc -l <<<"$pinned")" 30
}

@test "a step that writes outside the prefix runs on each host, or a repack would lack its work" {
    run /usr/bin/python3 - "$ROOT"/manifests/*.yaml <<'END'
import sys, yaml
for name in sys.argv[1:]:
    for step in yaml.safe_load(open(name))["steps"]:
        assert "changes" not in step or step.get("each_host"), (name, step["name"])
END
    expect 0
}

@test "the steps' own text passes shellcheck" {
    command -v shellcheck >/dev/null || skip "needs shellcheck"
    local stack
    for stack in "${STACKS[@]}"; do
        awk '/^    (run|check): \|/ { inside = 1; next } !/^      / { inside = 0 } inside' \
            "$ROOT/manifests/$stack.yaml" >"$stack.bash"
        [[ -s $stack.bash ]]
    done
    shellcheck --shell=bash --exclude=SC1091,SC2153 ./*.bash
}

@test "an edit replaces every place, as plain text, and keeps the rest and the mode" {
    printf 'a.* [x] $(y)\nab a.* [x]\n\n' >file
    chmod 750 file
    run step 'edit_source file "$1" "$2"' 'a.* [x]' '\1 & "$z"'
    expect 0 "edited file"
    printf '\\1 & "$z" $(y)\nab \\1 & "$z"\n\n' | cmp - file
    expect_equal "$(stat -c %a file)" 750
}

@test "a replacement, an insertion and a deletion each bear being made again" {
    local new
    for new in "three" $'one two\nthree' "one"; do
        echo "<one two>" >file
        step 'edit_source file "one two" "$1"' "$new"
        run step 'edit_source file "one two" "$1"' "$new"
        expect 0 "already edited"
        expect_equal "$(<file)" "<$new>"
    done
}

@test "an edit that neither applies nor is applied fails, and changes nothing" {
    echo other >file
    run step 'edit_source file old new; echo went on'
    expect 1 "cannot edit file: it holds neither"
    refute_output "went on"
    expect_equal "$(<file)" other
    run step 'edit_source absent old new'
    expect 1 "cannot edit absent"
    run step 'edit_source file other ""'
    expect 1 "cannot edit file"
}

@test "a CUDA runfile that fails in silence fails the step, with its log" {
    echo 'echo "not enough space" >"$TMPDIR/cuda_install_7.log"' >runfile
    run step 'cuda_install runfile --toolkitpath'
    expect 1 "not enough space" "runfile did not install the toolkit"
}

@test "the host's default CUDA link stays as it was, even if the runfile fails" {
    echo 'install -D /dev/null "$PREFIX/cuda/bin/nvcc"; ln -sfn "$PREFIX/cuda" default-cuda; exit "$END"' >runfile
    END=0 step 'cuda_install runfile --toolkitpath'
    [[ ! -L default-cuda ]]
    ln -s cuda-7.5 default-cuda
    END=3 run step 'cuda_install runfile --toolkitpath'
    expect 1 "exit code 3"
    expect_equal "$(readlink default-cuda)" cuda-7.5
}

@test "flags that the compiler does not take are refused before configuring" {
    local flags
    for flags in -march=imaginary ""; do
        CC=gcc OPT_OPT_FLAGS=$flags run step tensorflow_configure
        expect 1 "gcc does not take opt_flags='$flags'"
    done
}
