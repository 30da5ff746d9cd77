# shellcheck shell=bash
# Two boards with device files, under stock Slurm's placement. Two harmless devices stand in for
# them, and the first has a power sensor.
# shellcheck source=tests/cluster/fpga/no-select.sh
source "$FATHOM_SOURCE/tests/cluster/fpga/no-select.sh"
mount -t tmpfs cluster /sys/bus/pci
install -D /dev/stdin /sys/bus/pci/devices/0000:3b:00.1/xmc.u.0/xmc_power <<<40000000
set_boards "File=$(slot_files 4 /dev/full) Flags=platform:portable,pci:0000:3b:00.1" \
    "File=$(slot_files 4 /dev/random) Flags=platform:portable"
