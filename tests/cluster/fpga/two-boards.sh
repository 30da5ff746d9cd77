# shellcheck shell=bash
# Two boards on each node. Their device files are plain ones, which a test can take away.
touch "$FATHOM_CLUSTER"/host/board{0,1}
set_boards "File=$(slot_files 4 "$FATHOM_CLUSTER/host/board0") Flags=platform:portable" \
    "File=$(slot_files 4 "$FATHOM_CLUSTER/host/board1") Flags=platform:portable,device:1"
