# Completion for airpack. Commands and flags come from its own help, so they cannot fall behind.
# shellcheck shell=bash

_airpack() {
    local program=${1/#\~/$HOME} word=$2 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    elif [[ $3 == -* && $("$program" "$command" --help 2>/dev/null) =~ \ "$3"(,\ --[a-z-]+)?\ [A-Z] ]]; then
        : # the flag's value
    elif [[ $command == cache && $COMP_CWORD == 2 ]]; then
        choices="show add prune"
    elif [[ $command =~ ^(build|check|lock)$ ]]; then
        choices=$("$program" list 2>/dev/null | cut -d' ' -f1)
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$choices" -- "$word"
        ((COMP_CWORD == 1)) || compgen -f -- "$word"
    )
}

complete -o filenames -F _airpack airpack
