# shellcheck shell=bash
# One board on AMD's real runtime, which its "noop" mode runs without a card.
set_boards "File=$(slot_files 4) Flags=platform:xilinx,shell:xilinx_u250_test,memory:64M"

# XRT wants the layout of its own packages, and Debian's has no file for the loader.
mkdir "$FATHOM_CLUSTER/xrt"
ln -s "$(dirname "$(ldconfig -p | awk '/libxilinxopencl.so.2/ { print $NF; exit }')")" \
    "$FATHOM_CLUSTER/xrt/lib"
echo libxilinxopencl.so.2 >"$FATHOM_CLUSTER/xrt/xilinx.icd"
printf '[Runtime]\nnoop_completion_delay_us=500\n' >"$FATHOM_CLUSTER/xrt/xrt.ini"
export XCL_EMULATION_MODE=noop XILINX_XRT=$FATHOM_CLUSTER/xrt
export OCL_ICD_VENDORS=$XILINX_XRT/xilinx.icd XRT_INI_PATH=$XILINX_XRT/xrt.ini
