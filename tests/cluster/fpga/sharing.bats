# cluster: --nodes 1 --cpus 4
# Tenants of one time-shared board: their shares, and what their faults do to each other.
load boards

# flood NAME SLOTS: a job that keeps the board busy until there is a file named stop.
flood() {
    start "$1" --gres="vfpga:$2" -- "$PROGRAMS/board-load" "${@:3}" steps=500000 depth=8 \
        ready="$1.ready" until=stop
}

# A newcomer gets kernels through, and their results are right.
newcomer_runs() {
    srun --gres=vfpga:1 --mem=100 timeout 30 "$PROGRAMS/board-load" rounds=20
}

@test "sfathom check proves the plugin live, and the example runs twice on one board" {
    eventually 30 sfathom check
    run -0 sfathom check
    [[ $output == *"ok      gres     slurmd runs the plugin"* ]]
    job=$(start first --gres=vfpga:3 -- "$FATHOM_CLUSTER/fathom/examples/board-filter" 0.5)
    run -0 srun --gres=vfpga:1 "$FATHOM_CLUSTER/fathom/examples/board-filter" 0.5
    [[ $output == *"found correct; saw 1 device"* ]]
    await_state "$job" COMPLETED
    eventually 30 prints 3 sfathom -XnP -j "$job" -o FpgaSlots
    holds "$(sfathom -XnP -j "$job" -o FpgaBusy) > 0"
}

# busy_now JOB: the percent of its stay so far.
busy_now() {
    sfathom boards | grep -oP "\b$1 \([^,]*, \K[0-9]+(?=% busy)"
}

@test "under contention a job with thrice the slots gets over twice the time, and waits less" {
    # The one that has stayed longer needs more time on the board for the same percent.
    large=$(flood large 3 go=go depth=400)
    await_file large.ready
    small=$(flood small 1 go=go depth=400)
    await_file small.ready
    touch go
    is_ahead() {
        holds "$(busy_now "$large") > 2 * $(busy_now "$small") + 10"
    }
    eventually 60 is_ahead
    touch stop
    holds "$(recorded "$small" waited) > $(recorded "$large" waited)"
}

@test "a job beside idle slots borrows them, and one with the whole board borrows nothing" {
    job=$(flood part 1 rounds=50)
    await_state "$job" COMPLETED
    holds "$(recorded "$job" borrowed) > 0"
    job=$(flood whole 4 for=200)
    await_state "$job" COMPLETED
    holds "$(recorded "$job" borrowed) == 0 && $(recorded "$job" busy) > 0"
}

@test "a holder that is killed stalls nobody" {
    job=$(flood holder 3)
    await_file holder.ready
    run -0 srun --gres=vfpga:1 timeout 30 "$PROGRAMS/board-load" rounds=20 \
        kill="$(<holder.ready)"
    await_state "$job" FAILED
}

@test "a holder that is suspended stalls nobody, and goes on when it is resumed" {
    job=$(flood holder 2)
    await_file holder.ready
    process=$(<holder.ready)
    scontrol suspend "$job"
    eventually 30 grep -q "^State:.T" "/proc/$process/status"
    newcomer_runs
    scontrol resume "$job"
    touch stop
    await_state "$job" COMPLETED
}

@test "a tenant that writes rubbish to its page stalls nobody, and its record stays possible" {
    job=$(flood vandal 2)
    await_file vandal.ready
    page=$(echo "$FATHOM_CLUSTER"/spool/vfpga/pages/*."$job".0.page)
    [[ -s $page ]]
    tr '\0' '\177' </dev/zero | dd of="$page" bs=4096 count=1 conv=notrunc iflag=fullblock status=none
    newcomer_runs
    touch stop
    await_state "$job" COMPLETED
    holds "$(recorded "$job" busy) <= $(recorded "$job" held)"
    [[ $(recorded "$job" slots) == 2 ]]
}

@test "jobs outlast the broker, start without it, and are gated and recorded once it is back" {
    first=$(flood first 1)
    await_file first.ready
    cluster kill fathomd
    second=$(flood second 2)
    await_file second.ready
    cluster start fathomd
    eventually 30 prints 3 grep -c vfpga/broker.socket /proc/net/unix
    newcomer_runs
    touch stop
    await_state "$first" COMPLETED
    await_state "$second" COMPLETED
    holds "$(recorded "$first" busy) > 0 && $(recorded "$second" waited) > 0"
}

@test "a broker that hangs holds up no job for good" {
    kill -STOP "$(<"$FATHOM_CLUSTER/pid/fathomd")"
    run newcomer_runs
    kill -CONT "$(<"$FATHOM_CLUSTER/pid/fathomd")"
    [[ $status == 0 ]]
}
