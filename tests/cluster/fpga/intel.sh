# shellcheck shell=bash
# One board on Intel's FPGA emulator.
set_boards "File=$(slot_files 4) Flags=platform:fpga"
