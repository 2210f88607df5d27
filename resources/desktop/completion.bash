# shellcheck shell=bash
# Completes subcommands, flags and their choices from the program's own help. Anything else completes as a file.
_kneepoint() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')$'\n--help\n--version'
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-h,\)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $before == --* ]]; then
        # A wrong choice is answered with the right ones, and with --help nothing is run.
        words=$("$1" "${COMP_WORDS[1]}" --help "$before" '?' 2>&1 | sed -n 's/.* is not one of: \(.*\)\.$/\1/p' | tr -d ,)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _kneepoint kneepoint
