# cluster: --nodes 1 --cpus 4 --setup "$FATHOM_SOURCE/tests/cluster/fpga/xrt.sh"
# Tenants of one board on AMD's runtime.
load boards

# tenant NAME IMAGE [MS]: IMAGE is a number.
tenant() {
    "$PROGRAMS/make-xclbin" "$2" xilinx_u250_test >"$1.xclbin"
    start "$1" --gres=vfpga:1 -- "${program:-$PROGRAMS/image-tenant}" "$1.xclbin" "$1" "${@:3}"
}

@test "jobs with one image run side by side, and only the first loads it" {
    first=$(tenant first 1)
    await_file first.loaded
    second=$(tenant second 1 200)
    await_state "$second" COMPLETED
    touch first.leave
    await_state "$first" COMPLETED
    [[ $(recorded "$first" reloads) == 1 && $(recorded "$second" reloads) == 0 ]]
    holds "$(recorded "$second" busy) > 0"
    eventually 30 bash -c 'sfathom boards | grep 0101010101'
}

@test "another image waits until the board is free, where XRT would say that it is busy" {
    tenant first 2
    await_file first.loaded
    second=$(tenant second 3 0)
    await_file second.asking
    keep_waiting "$(<second.asking)"
    touch first.leave
    await_state "$second" COMPLETED
    [[ ! first.left -nt second.loaded && $(recorded "$second" reloads) == 1 ]]
    holds "$(recorded "$second" waited) > 0.2"
}

@test "memory is counted and given back, though XRT has no destructor callbacks" {
    run -0 srun --gres=vfpga:1 "$PROGRAMS/board-cases" quota
}

@test "a program that links XRT itself still passes through the layer" {
    run -0 ldd "$PROGRAMS/image-tenant-direct"
    [[ $output != *libOpenCL* ]]
    job=$(program=$PROGRAMS/image-tenant-direct tenant direct 5 100)
    await_state "$job" COMPLETED
    [[ $(recorded "$job" reloads) == 1 && $(recorded "$job" peak_memory_bytes) == 4096 ]]
}

@test "an image for another shell, or a damaged one, is refused at submission" {
    "$PROGRAMS/make-xclbin" 1 xilinx_u50_other >other.xclbin
    run -1 sbatch --gres=vfpga:1 --vfpga-image=other.xclbin --wrap=true
    [[ $output == *"is for the shell xilinx_u50_other, but board fpga0 has xilinx_u250_test"* ]]
    "$PROGRAMS/make-xclbin" 1 xilinx_u250_test | head -c 600 >short.xclbin
    run -1 srun --gres=vfpga:1 --vfpga-image=short.xclbin true
    [[ $output == *"short.xclbin: it is cut short"* ]]
    run -1 salloc --gres=vfpga:1 --vfpga-image=absent.xclbin true
    [[ $output == *"absent.xclbin: No such file"* ]]
}

@test "an image that is damaged while the job waits is refused on the node" {
    "$PROGRAMS/make-xclbin" 1 xilinx_u250_test >image.xclbin
    job=$(start late --hold --gres=vfpga:1 --vfpga-image=image.xclbin -- touch ran)
    truncate --size=500 image.xclbin
    scontrol release "$job"
    await_state "$job" FAILED
    grep "it is cut short" late.out
    [[ ! -e ran ]]
}

@test "a job's steps inherit its image, from whichever folder they start" {
    "$PROGRAMS/make-xclbin" 1 xilinx_u250_test >image.xclbin
    start steps --wait --gres=vfpga:1 --vfpga-image=image.xclbin -- env -C / srun true
}
