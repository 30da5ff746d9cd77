# shellcheck shell=bash
# Gives each node of the throw-away cluster one time-shared board of four slots, backed by PoCL.

add_boards() {
    :
}
