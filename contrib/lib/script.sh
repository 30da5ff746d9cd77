# shellcheck shell=bash
# What every script of the project starts with: the two folders, and how to speak.

FATHOM_SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
FATHOM_BUILD=$(realpath -m "${FATHOM_BUILD:-$FATHOM_SOURCE/build}")
export FATHOM_SOURCE FATHOM_BUILD
[[ $PATH == */usr/sbin* ]] || PATH=$PATH:/usr/sbin:/sbin

say() {
    if [[ -t 1 ]]; then printf '\e[1m== %s\e[0m\n' "$*"; else echo "== $*"; fi
}

# 125 is what env, timeout and chroot return for a failure of their own.
die() {
    echo "${0##*/}: $*" >&2
    exit 125
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    tail -n 40 <<<"$output" >&2
    return 1
}
