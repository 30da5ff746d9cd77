# cluster: --nodes 1 --cpus 4 --setup "$FATHOM_SOURCE/tests/cluster/fpga/modes.sh"
# Boards that are shared in regions, or in turns.
load boards

export POCL_DEVICES="pthread basic"

@test "a job gets the device and the compute units of its type and slots" {
    run -0 srun --gres=vfpga:split:3 clinfo --raw --prop CL_DEVICE_MAX_COMPUTE_UNITS
    [[ $output == *" 3" && ${#lines[@]} == 1 ]]
    run -0 srun --gres=vfpga:locked:1 clinfo --list
    # PoCL 6 has renamed the device.
    [[ $output =~ "Device #0: "(basic|cpu-minimal) && $output != *"Device #1"* ]]
}

@test "no query leads from a region to the whole board" {
    run -0 srun --gres=vfpga:split:1 timeout 40 "$PROGRAMS/board-cases" no-way-to-parent
}

@test "idle regions are lent, and busy ones are not" {
    lone=$(start lone --gres=vfpga:split:1 --wait -- "$PROGRAMS/board-load" rounds=100 think=2)
    holds "$(recorded "$lone" borrowed) > 0"
    # One round, with no gap, that outlasts the test.
    start busy --gres=vfpga:split:3 -- "$PROGRAMS/board-load" steps=100000000 depth=3000 ready=ready
    await_file ready
    beside=$(start beside --gres=vfpga:split:1 --wait -- "$PROGRAMS/board-load" rounds=20)
    holds "$(recorded "$beside" borrowed) == 0 && $(recorded "$beside" busy) > 0"
}

@test "in turns, a context waits until the holder has released all that it made from its own" {
    start holder --gres=vfpga:locked:1 -- "$PROGRAMS/board-cases" hold-context
    await_file holding
    job=$(start second --gres=vfpga:locked:1 -- "$PROGRAMS/board-load" ready=entered)
    eventually 30 prints 3 grep -c vfpga/broker.socket /proc/net/unix
    keep_waiting "$(pgrep -x board-load)"
    touch leave
    await_state "$job" COMPLETED
    [[ -e left && ! left -nt entered ]]
    holds "$(recorded "$job" waited) > 0.2"
}

@test "a holder that is stopped keeps the board across a restart of the broker, until it dies" {
    holder=$(start holder --gres=vfpga:locked:1 -- "$PROGRAMS/board-cases" hold-context)
    await_file holding
    scancel --signal=STOP --batch "$holder"
    cluster kill fathomd && cluster start fathomd
    job=$(start second --gres=vfpga:locked:1 -- "$PROGRAMS/board-load" ready=entered)
    eventually 30 prints 2 grep -c vfpga/broker.socket /proc/net/unix
    keep_waiting "$(pgrep -x board-load)"
    [[ ! -e entered ]]
    scancel --signal=KILL --batch "$holder"
    await_state "$job" COMPLETED
}
