# shellcheck shell=bash disable=SC2154 # the options are read in contrib/cluster
# Gives each node of the throw-away cluster one time-shared board of four slots, backed by PoCL.

# add_to_list KEY ITEM: keeps what --conf has put there.
add_to_list() {
    local items
    items=$(sed -n "s/^$1=//Ip" "$SLURM_CONF")
    [[ ,$items, == *,$2,* ]] || set_conf "$1=${items:+$items,}$2"
}

# set_boards LINE...: each node has these boards. A LINE is what follows Name=vfpga in gres.conf,
# with its files written out.
set_boards() {
    local line files slots=0
    for line in "$@"; do
        echo "NodeName=node[1-$nodes] Name=vfpga $line"
        files=${line#*File=} files=${files%% *} files=${files//[^,]/}
        slots=$((slots + ${#files} + 1))
    done >"$FATHOM_CLUSTER/etc/gres.conf"
    add_to_list GresTypes vfpga
    sed -i -E "/^NodeName=DEFAULT /{s/ Gres=vfpga:[0-9]+//; s/$/ Gres=vfpga:$slots/}" "$SLURM_CONF"
}

# slot_files COUNT [FILE]: the value of File= for a board of that many slots.
slot_files() {
    local files
    printf -v files "${2:-/dev/null}%.0s," $(seq "$1")
    echo "${files%,}"
}

add_boards() {
    set_boards "File=$(slot_files 4) Flags=platform:portable"
    ! $accounting || add_to_list AccountingStorageTRES gres/vfpga
}
