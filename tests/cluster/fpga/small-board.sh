# shellcheck shell=bash
# One board of four slots with 16 MiB each.
set_boards "File=$(slot_files 4) Flags=platform:portable,memory:64M"
