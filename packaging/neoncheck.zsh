#compdef neoncheck
# Zsh completion for neoncheck.

# _neoncheck_names KINDS [PREFIX]: sets `reply` to the names that `explain` knows.
_neoncheck_names() {
    reply=(${(f)"$($~program explain --format=json "$2*" 2>/dev/null | tr -d ' \n' |
        grep -oE "\"kind\":\"($1)\",\"name\":\"[^\"]*" | sed 's/.*"//')"})
}

_neoncheck_targets() {
    _neoncheck_names target
    compadd "$@" -- @ARCHITECTURES@ $reply
}

_neoncheck_features() {
    _neoncheck_names feature
    compadd "$@" -a reply
}

_neoncheck_formats() {
    case $command in
    '' | check) compadd "$@" text json sarif github ;;
    features) compadd "$@" text markdown json html ;;
    explain | registry) compadd "$@" text json ;;
    esac
}

_neoncheck_operands() {
    case $command in
    '') _alternative 'commands:command:{_describe command subcommands}' 'files:file:_files' ;;
    explain)
        # There are thousands of intrinsics, so they wait for a first letter.
        _neoncheck_names "rule|feature|target${PREFIX:+|intrinsic|builtin}" "$PREFIX"
        compadd "$@" -a reply
        ;;
    lsp | registry) _message 'no operands' ;;
    *) _files ;;
    esac
}

_neoncheck() {
    local program=$words[1] command word
    local -a reply subcommands=(
        'check:report the faults in NEON code'
        'features:list the features that the code uses'
        'init:write a first configuration'
        'explain:describe an intrinsic, builtin, rule, feature or CPU'
        "registry:list Clang's builtin records"
        'lsp:serve an editor'
    )
    for word in "${(@)words[2,CURRENT-1]}"; do
        [[ $word != -- ]] || { _message 'compiler flag'; return }
        [[ -n $command || -z ${(M)subcommands:#$word:*} ]] || command=$word
    done
    _arguments \
        '*'{-p+,--build-directory=}'[read a compile database]:folder:_files -/' \
        '--config=[use this configuration]:file:_files' \
        '*--exclude=[leave out matching files]:pattern:_files' \
        '*--exclude-for=[leave out matching files on one target]:target=pattern: ' \
        '--stdin-name=[name standard input]:file:_files' \
        '--unlisted[add the Arm files that an x86 database omits]' \
        '--system-headers[check the code in system headers too]' \
        '--host-headers[use the C library of the host]' \
        '*--records=[use the builtin records of another Clang]:file:_files' \
        '*--for=[check for these architectures, CPUs or devices]:target:_sequence _neoncheck_targets' \
        '*--compilers=[judge the code as these compilers would]:compiler:_sequence compadd - clang gcc @GCC_RELEASES@ msvc' \
        '--baseline=[the oldest CPU that the code must run on]:target:_neoncheck_targets' \
        '*--deny=[report any use of these features]:feature:_sequence _neoncheck_features' \
        '--format=[the format of the report]:format:_neoncheck_formats' \
        '--color=[when to use colour]:when:(auto always never)' \
        '--fail-on=[the least severity that gives status 1]:level:(warning error never)' \
        '--known-findings=[report only findings that this file does not hold]:file:_files' \
        '--write-known-findings=[record the present findings]:file:_files' \
        '--list-uncompiled[list NEON code that was skipped on every target]' \
        '(--diff)--fix[apply the fixes that keep behaviour]' \
        '(--fix)--diff[print the fixes as a patch]' \
        '--unsafe-fixes[take the other fixes too]' \
        '(-j --jobs)'{-j+,--jobs=}'[check this many files at once]:count: ' \
        '--time-limit=[give up on a file after this long]:seconds: ' \
        '--memory-limit=[give up on a file that takes more memory]:MiB: ' \
        '--stdio[lsp: talk over standard input and output]' \
        '--clientProcessId=[lsp: leave when this process has ended]:process:_pids' \
        '--no-cache[neither read nor write cached results]' \
        '--no-shortcuts[parse each file by itself and whole, with no cache]' \
        '(- *)'{-h,--help}'[print the help]' \
        '(- *)--version[print the versions of neoncheck and its Clang]' \
        '*: :_neoncheck_operands'
}

_neoncheck "$@"
