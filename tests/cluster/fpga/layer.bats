# cluster: --nodes 1 --cpus 4 --setup "$FATHOM_SOURCE/tests/cluster/fpga/small-board.sh"
# Unmodified OpenCL programs under the layer. A busy neighbour makes each kernel pass the gate.
load boards

setup_file() {
    cd "$(mktemp -d)" && chmod 777 .
    start neighbour --gres=vfpga:1 -- "$PROGRAMS/board-load" think=2 ready=ready for=300000
    await_file ready
}

teardown() {
    :
}

run_case() {
    run -0 srun --gres=vfpga:1 --mem=100 timeout 40 "$PROGRAMS/board-cases" "$1"
}

@test "a step sees its board and no other device, and a step without slots sees no board" {
    run -0 env POCL_DEVICES="pthread basic" srun --gres=vfpga:1 clinfo --list
    [[ $(grep -c Device <<<"$output") == 1 ]]
    run -0 env POCL_DEVICES="pthread basic" clinfo --list
    [[ $(grep -c Device <<<"$output") == 2 ]]
    run -0 salloc --gres=vfpga:1 srun --gres=none clinfo --list
    [[ -z $output ]]
}

@test "the layer exports what ocl-icd and Khronos's loader look for, and nothing else" {
    run -0 nm --dynamic --defined-only --just-symbols "$FATHOM_BUILD/lib/fathom/libfathom_vfpga_layer.so"
    [[ ${lines[*]} == "clGetLayerInfo clInitLayer clInitLayerWithProperties" ]]
}

@test "an enqueue behind a user event returns, and its kernel runs once that is set" {
    run_case user-events
}

@test "kernels that wait for each other both run, wherever the turn ends" {
    run_case joined-kernels
}

@test "on an out-of-order queue a kernel waits for nothing that it has not named" {
    run_case out-of-order
}

@test "shared virtual memory and images count against the quota" {
    run_case other-memory
}

@test "a program's children get all of its layers" {
    OPENCL_LAYERS=/users/own.so run_case print-layers
    [[ $output == */libfathom_vfpga_layer.so:/users/own.so ]]
}

@test "without the layer, a part of a board is refused" {
    install -D --target-directory=bare/lib/fathom "$FATHOM_CLUSTER"/fathom/lib/fathom/*spank*.so
    cp "$FATHOM_CLUSTER/etc/plugstack.conf" .
    echo "optional $PWD/bare/lib/fathom/spank_fathom.so" >"$FATHOM_CLUSTER/etc/plugstack.conf"
    run srun --gres=vfpga:1 true
    cp plugstack.conf "$FATHOM_CLUSTER/etc/"
    [[ $status != 0 && $output == *"a part of a board needs"*libfathom_vfpga_layer.so* ]]
}

@test "a kernel behind a failed event fails, and the program goes on" {
    run_case failed-event
}

@test "an enqueue that the runtime refuses keeps its error, and blocks nothing" {
    run_case bad-enqueues
}

@test "memory is held to the slots' share, and the record has its peak" {
    job=$(start quota --gres=vfpga:1 --wait -- "$PROGRAMS/board-cases" quota)
    [[ $(recorded "$job" peak_memory_bytes) == $((16 << 20)) ]]
    [[ $(recorded "$job" memory_quota_bytes) == $((16 << 20)) ]]
    [[ $(recorded "$job" advice) == *"More slots give more memory"* ]]
}

@test "a job's processes share one quota, and one that is killed gives its part back" {
    run -0 srun --gres=vfpga:1 bash -c "
        $PROGRAMS/board-cases hold-memory &
        until [[ -e holding ]]; do sleep 0.05; done
        $PROGRAMS/board-cases quota 2>/dev/null && exit 1
        kill -KILL \$! && wait
        $PROGRAMS/board-cases quota"
}
