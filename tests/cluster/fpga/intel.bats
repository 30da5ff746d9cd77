# cluster: --nodes 1 --setup "$FATHOM_SOURCE/tests/cluster/fpga/intel.sh"
# Intel's FPGA emulator is proprietary, so this runs only where it is installed.
load boards

@test "kernels joined by a channel both run, beside a busy neighbour" {
    [[ -f ${FATHOM_INTEL_EMULATOR-} ]] || skip "FATHOM_INTEL_EMULATOR names no libintelocl_emu.so"
    export OCL_ICD_VENDORS=$FATHOM_INTEL_EMULATOR CL_CONFIG_DEVICES=fpga-emu
    start neighbour --gres=vfpga:2 -- "$PROGRAMS/board-load" think=1 ready=ready until=stop
    await_file ready
    job=$(start joined --gres=vfpga:1 -- timeout 40 "$PROGRAMS/board-cases" channels)
    await_state "$job" COMPLETED
    holds "$(recorded "$job" busy) > 0"
}
