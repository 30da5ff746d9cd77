# cluster: --nodes 1 --cpus 8 --accounting --setup "$FATHOM_SOURCE/tests/cluster/fpga/devices.sh"
# What a node enforces and reports by itself, with stock Slurm placing the jobs.
load boards

submit_as() {
    as_user "$1" sbatch --parsable --mem=100 --output="$1.out" "${@:2}"
}

@test "the node refuses a second user's job on a board, and Slurm keeps the node" {
    ((EUID == 0)) || skip "needs root, for a second account"
    board_of "$(start first --gres=vfpga:1 -- sleep 300)"
    job=$(submit_as user1 --gres=vfpga:1 --wrap="touch ran")
    await_state "$job" FAILED
    grep "board fpga0 of node1 is in use by a job of another user" user1.out
    [[ ! -e ran && $(sinfo --noheader --format=%T) == mixed ]]
}

@test "with sharing by account, the node believes slurmctld and not the job" {
    ((EUID == 0)) || skip "needs root, for a second account"
    sacctmgr --immediate add account physics,law
    sacctmgr --immediate add user root,user1 account=physics,law
    eventually 30 bash -c 'scontrol show assoc_mgr | grep "Account=law UserName=user1"'
    cp "$SLURM_CONF" before.conf
    sed -i '/^SchedulerParameters=/s/$/,fathom_board_sharing=account/' "$SLURM_CONF"
    board_of "$(start first --account=physics --gres=vfpga:1 -- sleep 300)"
    run -0 as_user user1 srun --account=physics --mem=100 --gres=vfpga:1 true
    run as_user user1 salloc --account=law --mem=100 --gres=vfpga:1 \
        env SLURM_JOB_ACCOUNT=physics srun true
    cp before.conf "$SLURM_CONF"
    [[ $status != 0 && $output == *"in use by a job of another account"* ]]
}

@test "the node refuses slots that stock Slurm has spread over two boards" {
    board_of "$(start first --gres=vfpga:3 -- sleep 300)"
    run -1 srun --mem=100 --gres=vfpga:2 true
    [[ $output == *"spread the job's slots over boards fpga0 and fpga1"* ]]
}

@test "a job cannot give itself slots through its environment" {
    FATHOM_VFPGA_STEP_SLOTS=0,1,2,3 FATHOM_VFPGA_SLOTS=4 run -1 srun printenv FATHOM_VFPGA_SLOTS
    FATHOM_VFPGA_STEP_SLOTS=0,1,2,3 run -0 srun --gres=vfpga:1 printenv FATHOM_VFPGA_SLOTS
    [[ $output == 1 ]]
}

@test "a partial tenant that opens the device around the layer is reported" {
    honest=$(start honest --gres=vfpga:1 -- "$PROGRAMS/board-load" think=20 ready=ready \
        until=stop "3</dev/full")
    await_file ready
    native=$(start native --gres=vfpga:1 -- sleep 300 "3</dev/full")
    eventually 30 bash -c "sfathom boards | grep '$native ([^)]*around the layer'"
    scancel "$native"
    touch stop
    [[ $(recorded "$native" bypassed) == true && $(recorded "$native" advice) == *"sleep opened"* ]]
    holds "$(recorded "$honest" busy) > 0"
}

@test "slots reach sacct as a TRES, and the record has the energy of a board with a sensor" {
    job=$(start whole --wait --gres=vfpga:4 -- sleep 0.5)
    eventually 30 bash -c "sacct -XnP -j $job -o AllocTRES | grep gres/vfpga=4"
    holds "($(recorded "$job" energy_joules) / $(recorded "$job" held) - 40) ^ 2 < 1"
}

@test "sfathom check names what is amiss with boards" {
    run sfathom check
    [[ $output == *"any job can open any board's device file"* ]]
    mkdir etc && cp "$FATHOM_CLUSTER"/etc/{slurm,gres}.conf etc/
    sed -i 's/platform:/plattform:/' etc/gres.conf
    SLURM_CONF=$PWD/etc/slurm.conf run -1 sfathom check
    [[ $output == *"gres.conf:1: 'plattform' is not a flag"* ]]
    cluster stop node1
    eventually 30 bash -c 'sfathom check | grep "BROKEN  gres     no word of the boards from node1"'
    cluster start node1
}
