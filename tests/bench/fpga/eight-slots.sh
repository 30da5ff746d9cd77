# shellcheck shell=bash
# One board of eight slots.
set_boards "File=$(slot_files 8) Flags=platform:portable"
