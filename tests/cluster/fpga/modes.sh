# shellcheck shell=bash
# Two boards of different types: PoCL's second device in regions, and its first in turns.
set_boards "Type=split File=$(slot_files 4) Flags=platform:portable,mode:regions,device:1" \
    "Type=locked File=$(slot_files 4) Flags=platform:portable,mode:turns"
sed -i 's/Gres=vfpga:8/Gres=vfpga:locked:4,vfpga:split:4/' "$SLURM_CONF"
