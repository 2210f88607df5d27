# shellcheck shell=bash
# Completes subcommands, flags and their choices from the program's own help. Anything else completes as a file.
_kneepoint() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words help
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')$'\n--help\n--version'
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            words=$(sed -n 's/^  \(-h,\)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
        else
            words=$(awk -v flag="$before" '$1 == flag && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _kneepoint kneepoint
