#!/usr/bin/env bats
# Completion for bash.
load ../lib/common

# completions WORD...: what the last word of `airpack WORD...` may become.
completions() {
    # shellcheck source=packaging/airpack.bash
    . "$ROOT/packaging/airpack.bash"
    COMP_WORDS=(airpack "$@") COMP_CWORD=$#
    _airpack airpack "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "commands, flags, stacks and files are offered where each can stand" {
    touch tf-result
    expect_equal "$(completions in)" "init inspect"
    expect_equal "$(completions build --o)" "--output --offline"
    expect_equal "$(completions check --online tf-r)" "tf-r1.3-centos6 tf-result"
    expect_equal "$(completions build -o tf-r)" tf-result
    expect_equal "$(completions build --cache tf-r)" tf-result
    expect_equal "$(completions cache pr)" prune
    expect_equal "$(completions cache add pr)" ""
}
