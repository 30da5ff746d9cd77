#!/usr/bin/env bats
# Replays what this Slurm's own sacct prints, on the nodes of its own slurm.conf.
# cluster: --stock --accounting --conf Licenses=power:10 --conf AccountingStorageTRES=license/power
bats_load_library cluster.bash

setup_file() {
    submit -J 'left|right' --time=5 -n2 --mem=1G -L power:3 --wrap 'srun sleep 2'
    submit -J $'two\nlines' --mem=100 --array=1-2 --wrap 'sleep 2'
    scancel "$(submit -J never -L power:10 --mem=100 --begin=now+1hour --wrap true)"
    await_empty_queue
    # Three jobs and their four steps reach the database one by one.
    eventually 60 prints 7 bash -c "sacct -anP -o State | grep -c COMPLETED"
}

replay_columns() {
    sacct -aP -S now-1day -E now+1day -o "$1" | sfathom replay - --nodes "$SLURM_CONF" "${@:2}"
}

@test "the documented columns give the three jobs that ran, and count the others" {
    run -0 replay_columns JobID,User,JobName,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit,AllocTRES --compare
    [[ ${lines[0]} == "3 jobs over "*", on 2 nodes with cpu=4,mem=8192,power=10" ]]
    [[ $output == *"Skipped 4: step of a job"* && $output == *"Skipped 1: never ran"* ]]
    [[ $output == *"as recorded"* ]]
}

@test "all of sacct's columns give the three jobs, and so do a few plain ones" {
    for columns in ALL ReqMem,NCPUS,NNodes,TimelimitRaw,Submit,Start,End,JobIDRaw; do
        run -0 replay_columns "$columns"
        [[ ${lines[0]} == "3 jobs over "* ]]
    done
}
