#!/usr/bin/env bats
# cluster: --no-boards --conf DebugFlags=NO_CONF_HASH --setup "$FATHOM_SOURCE/tests/cluster/reports/two-hosts.sh"
# Records from two hosts, without slurmdbd, while the store and the daemons fail.
bats_load_library cluster.bash
load hosts

setup() {
    store=$FATHOM_CLUSTER/store
    solver=$FATHOM_CLUSTER/fathom/tests/variance-solver-openmpi
}

@test "a running job shows with a partial profile, and its summary comes once" {
    job=$(submit -N2 --variance -o out -e err --wrap "srun --mpi=pmix $solver 8")
    eventually 60 prints "RUNNING|yes" sfathom -XnP -j "$job" -o State,VarPartial
    eventually 60 prints "COMPLETED|no" sfathom -XnP -j "$job" -o State,VarPartial
    eventually 60 grep -q "sfathom show $job" err
    [[ $(grep -c 'fathom: Step 0 .* 2 ranks: .* of the time lost' err) == 1 ]]
    run -1 grep fathom: out
    [[ $(sfathom nodes -nP | cut -d'|' -f1 | sort | paste -sd,) == node1,node2 ]]
}

@test "a heterogeneous step in one job has one report, and fails with any component" {
    job=$(submit -N2 -n2 --variance -o /dev/null \
        --wrap "srun -n1 true : -n1 sh -c 'exit 3'; srun --mpi=pmix -n1 $solver 0.5 : -n1 $solver 0.5")
    eventually 60 prints "FAILED|3:0|2" sfathom -DnP -j "$job.0" -o State,ExitCode,NTasks
    eventually 60 prints "COMPLETED|2" sfathom -DnP -j "$job.1" -o State,NTasks
    # Slurm's PMIx plugin keeps one thread handle for all components, so this srun may never exit.
    scancel --quiet "$job"
    eventually 60 prints true has_all_profiles "$job" 2
    [[ $(sfathom show "$job" --json | jq '.job.steps[2].variance.ranks') == 2 ]]
}

@test "the summary follows --variance on an srun of the script, and nothing else" {
    plain=$(submit -o plain --wrap "srun true")
    await_state "$plain" COMPLETED
    job=$(submit -o asked --wrap "srun --variance true")
    eventually 60 grep -q "sfathom show $job" asked
    [[ ! -s plain ]]
}

@test "jobs run while fathomd is dead, and their records come when it is back" {
    cluster kill fathomd
    job=$(run_job unattended)
    cluster start fathomd
    has_record "$job" unattended
}

@test "jobs run while the store is full" {
    fill "$store"
    job=$(run_job squeezed)
    eventually 60 grep -q "No space left" "$FATHOM_CLUSTER/log/fathomd.log"
    rm "$store/filler"
    has_record "$job" squeezed
}

@test "a digest reaches both controllers, whichever has merged the record" {
    sed -i 's/^SchedulerParameters=/&fathom_admin_comment=on,/' "$SLURM_CONF" "$FATHOM_CLUSTER/etc/node2.conf"
    echo SlurmctldHost=node2 >>"$FATHOM_CLUSTER/etc/node2.conf"
    scontrol reconfigure
    end_fathomd stop node2
    start_fathomd node2
    job=$(submit -n2 --variance -o /dev/null --wrap "srun --mpi=pmix $solver 0.5")
    eventually 60 bash -c "scontrol show job $job | grep AdminComment=fathom:variance="
    # There it waits for a slurmctld to take over.
    eventually 60 grep -rq fathom:variance= "$(spool_of node2)/comments"
}

@test "metrics and check see the live cluster" {
    eventually 60 bash -c 'sfathom metrics | grep -q "^fathom_resource_weight{resource=\"cpu\""'
    [[ $(sfathom check) == *"ok      records"* ]]
}

@test "a reused job id keeps both records" {
    await_empty_queue
    cluster kill slurmctld
    rm "$FATHOM_CLUSTER"/state/job_state*
    cluster start slurmctld
    # It is held, since the nodes remember having revoked that id.
    job=$(submit --hold -J reborn --wrap true)
    [[ $job == 1 ]]
    scancel "$job"
    eventually 60 prints $'wrap|COMPLETED\nreborn|CANCELLED by '"$UID" sfathom -DXnP -j 1 -o JobName,State
    [[ $(sfathom -XnP -j 1 -o JobName) == reborn && $(sfathom show 1) == "Job 1  reborn"* ]]
}
