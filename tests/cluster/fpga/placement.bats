# cluster: --cpus 8 --setup "$FATHOM_SOURCE/tests/cluster/fpga/two-boards.sh"
# The select plugin's choice of boards.
load boards

# hold SLOTS [IMAGE [sbatch's options]]: a job that keeps its slots. IMAGE is a number, or "".
hold() {
    local options=("${@:3}")
    if [[ -n ${2-} ]]; then
        "$PROGRAMS/make-xclbin" "$2" any >"$2.xclbin"
        options+=(--vfpga-image="$2.xclbin")
    fi
    start job --gres="vfpga:$1" "${options[@]}" -- sleep 300
}

end() {
    scancel "$@"
    for job; do
        await_state "$job" CANCELLED
    done
}

backfill_cycles() {
    sdiag | sed -n '/^Backfilling stats/,$s/^\s*Total cycles: //p'
}

# That scheduler runs only after a change, and overlooks one made while it has paused its cycle.
wake_backfill() {
    scontrol update partitionname=main state=up
}

has_backfilled() {
    wake_backfill
    (($(backfill_cycles) >= $1))
}

is_backfilled() {
    wake_backfill
    prints RUNNING job_state "$1"
}

# The job is left by a whole cycle of the backfill scheduler, which tries every job.
stays_pending() {
    eventually 60 has_backfilled $(($(backfill_cycles) + 2))
    [[ $(job_state "$1") == PENDING ]]
}

@test "slots lie on one board, and small jobs are packed to keep boards whole" {
    first=$(hold 3 "" --nodelist=node1)
    board=$(board_of "$first")
    second=$(hold 2 "" --nodelist=node1)
    [[ $(board_of "$second") != "$board" ]]
    # Slurm's main scheduler keeps the nodes that a waiting job names from the jobs behind it.
    third=$(hold 3 "" --exclude=node2)
    stays_pending "$third"
    [[ $(board_of "$(hold 1)") == "$board" ]]
    end "$second"
    await_state "$third" RUNNING
}

@test "more slots than a board has are refused, by the command and by the controller" {
    run -1 sbatch --gres=vfpga:6 --wrap=true
    [[ $output == *"a job's slots lie on one board, and the largest has 4, not 6"* ]]
    mkdir etc && cp "$SLURM_CONF" etc/
    SLURM_CONF=$PWD/etc/slurm.conf run -1 sbatch --gres=vfpga:6 --wrap=true
    [[ $output == *"node configuration is not available"* ]]
}

@test "a job goes to the board that holds its image, and never beside another image" {
    board_one=$(board_of "$(hold 1 1)")
    two=$(hold 1 2 --nodelist=node2)
    board_two=$(board_of "$two")
    [[ $board_one != "$board_two" && $(board_of "$(hold 1 1)") == "$board_one" ]]
    end "$two"
    [[ $(board_of "$(hold 2 2)") == "$board_two" ]]
}

@test "jobs with the loaded image go first, but not for longer than fathom_image_wait" {
    board_of "$(hold 4 9 --nodelist=node1)"
    loaded=$(hold 1 1 --nodelist=node1)
    board=$(board_of "$loaded")
    other=$(hold 1 2 --nodelist=node1)
    passing=$(hold 1 1 --nodelist=node1 --nice=1000)
    eventually 60 is_backfilled "$passing"
    [[ $(board_of "$passing") == "$board" ]]
    sed -i '/^SchedulerParameters=/s/$/,fathom_image_wait=0:01/' "$SLURM_CONF"
    scontrol reconfigure
    stays_pending "$other"
    late=$(hold 1 1 --nodelist=node1 --nice=1000)
    stays_pending "$late"
    end "$loaded" "$passing"
    [[ $(board_of "$other") == "$board" && $(job_state "$late") == PENDING ]]
}

@test "two users' jobs share no board, also after a restart of slurmctld" {
    ((EUID == 0)) || skip "needs root, for a second account"
    board=$(board_of "$(hold 1 "" --nodelist=node1)")
    cluster stop slurmctld
    cluster start slurmctld
    theirs=$(as_user user1 sbatch --parsable -w node1 --mem=100 --gres=vfpga:1 --wrap="sleep 300")
    [[ $(board_of "$theirs") != "$board" && $(board_of "$(hold 1)") == "$board" ]]
    third=$(as_user user2 sbatch --parsable -w node1 --mem=100 --gres=vfpga:1 --wrap="sleep 300")
    stays_pending "$third"
}

@test "a failed board gets no jobs while its node stays in use, and gets them again when sound" {
    rm "$FATHOM_CLUSTER/host/board0"
    eventually 30 bash -c 'sfathom boards | grep "node1 *fpga0.*failed: .*board0 is missing"'
    eventually 30 grep -q "board fpga0 of node1 has failed" "$FATHOM_CLUSTER/log/slurmctld.log"
    [[ $(board_of "$(hold 4 "" --nodelist=node1)") == node1/fpga1 ]]
    waiting=$(hold 1 "" --nodelist=node1)
    stays_pending "$waiting"
    srun --nodelist=node1 --mem=100 true
    touch "$FATHOM_CLUSTER/host/board0"
    [[ $(board_of "$waiting") == node1/fpga0 ]]
}
