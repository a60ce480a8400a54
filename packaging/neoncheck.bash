# shellcheck shell=bash
# Bash completion for neoncheck. It also works without the bash-completion package.

# _neoncheck_names PROGRAM KINDS PREFIX: the names that `explain` knows, of kinds such as "rule|target".
_neoncheck_names() {
    "$1" explain --format=json "$3*" 2>/dev/null | tr -d ' \n' |
        grep -oE "\"kind\":\"($2)\",\"name\":\"[^\"]*" | sed 's/.*"//'
}

# _neoncheck_values PROGRAM COMMAND OPTION: the words that may follow. Fails if the option takes none.
_neoncheck_values() {
    case $3 in
    --for | --baseline) echo "@ARCHITECTURES@" && _neoncheck_names "$1" target ;;
    --deny) _neoncheck_names "$1" feature ;;
    --compilers) echo "clang gcc @GCC_RELEASES@ msvc" ;;
    --color) echo auto always never ;;
    --fail-on) echo warning error never ;;
    --format)
        case $2 in
        '' | check) echo text json sarif github ;;
        features) echo text markdown json html ;;
        explain | registry) echo text json ;;
        esac
        ;;
    -j | --jobs | --time-limit | --memory-limit | --exclude-for | --clientProcessId) ;;
    *) return 1 ;;
    esac
    return 0
}

_neoncheck_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_neoncheck_offer_paths() {
    compopt -o filenames 2>/dev/null
    _neoncheck_offer "$1" -- "$2"
}

_neoncheck() {
    local program=${1/#\~/$HOME} commands="check features init explain registry lsp"
    local options="--build-directory --config --exclude --stdin-name --system-headers --host-headers
        --unlisted
        --records --for --compilers --baseline --deny --format --color --fail-on --known-findings
        --write-known-findings --list-uncompiled --fix --diff --unsafe-fixes --jobs --time-limit
        --memory-limit --exclude-for --stdio --clientProcessId --no-cache --no-shortcuts --help --version -p -j -h"
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
    local word command='' values
    COMPREPLY=()
    # Bash makes three words of --name=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word != -- ]] || return 0
        [[ $command || " $commands " != *" $word "* ]] || command=$word
    done

    if values=$(_neoncheck_values "$program" "$command" "$option"); then
        _neoncheck_offer -P "${current%"${current##*,}"}" -W "$values" -- "${current##*,}"
    elif [[ $option == -p || $option == --build-directory ]]; then
        _neoncheck_offer_paths -d "$current"
    elif [[ $option =~ ^--(config|exclude|stdin-name|records|(write-)?known-findings)$ ]]; then
        _neoncheck_offer_paths -f "$current"
    elif [[ $current == -* ]]; then
        _neoncheck_offer -W "$options" -- "$current"
    elif [[ $command == explain ]]; then
        # There are thousands of intrinsics, so they wait for a first letter.
        values=$(_neoncheck_names "$program" "rule|feature|target${current:+|intrinsic|builtin}" "$current")
        _neoncheck_offer -W "$values" -- "$current"
    elif [[ $command != lsp && $command != registry ]]; then
        [[ $command ]] || _neoncheck_offer -W "$commands" -- "$current"
        _neoncheck_offer_paths -f "$current"
    fi
    return 0
}

complete -F _neoncheck neoncheck
