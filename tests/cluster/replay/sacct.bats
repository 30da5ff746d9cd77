#!/usr/bin/env bats
# Replays what this Slurm's own commands print, on the nodes of its own slurm.conf.
# cluster: --stock --accounting --conf Licenses=power:10 --conf AccountingStorageTRES=license/power --conf PriorityType=priority/multifactor
bats_load_library cluster.bash

setup_file() {
    sacctmgr -i add qos small MaxTRESPerUser=cpu=1 GraceTime=30
    sacctmgr -i add account science Fairshare=30 MaxTRES=cpu=1
    sacctmgr -i add account physics Parent=science GrpTRESMins=cpu=1000
    sacctmgr -i add user user1 Account=physics
    submit -J 'left|right' --time=5 -n2 --mem=1G -L power:3 --wrap 'srun sleep 2'
    submit -J $'two\nlines' --mem=100 --array=1-2 --wrap 'sleep 2'
    scancel "$(submit -J never -L power:10 --mem=100 --begin=now+1hour --wrap true)"
    await_empty_queue
    # Three jobs and their four steps reach the database one by one.
    eventually 60 prints 7 bash -c "sacct -anP -o State | grep -c COMPLETED"
    scontrol create reservation ReservationName=nightly StartTime=now+1hour Duration=9 Nodes=node1 Users=root Flags=DAILY
}

replay_columns() {
    sacct -aP -S now-1day -E now+1day -o "$1" | sfathom replay - --nodes "$SLURM_CONF" "${@:2}"
}

@test "the documented commands give the three jobs that ran" {
    cd "$BATS_TEST_TMPDIR"
    sed -n '/^sacct /,/^sfathom /p' "$BATS_TEST_DIRNAME/../../../docs/replay.md" |
        sed "s|/etc/slurm/slurm.conf|$SLURM_CONF|; s/2025-01-01/now-1day/" >recipe
    run -0 bash -e recipe
    [[ ${lines[0]} == "3 jobs over "*", on 2 nodes with cpu=4,mem=8192,power=10" ]]
    [[ $output == *"GraceTime of QOS"*"GrpTRESMins of associations"*"as recorded"* ]]
    [[ $output != *Adjusted* && $output != *"which account"* ]]
}

@test "all of sacct's columns give the three jobs, and so do a few plain ones" {
    for columns in ALL ReqMem,NCPUS,NNodes,TimelimitRaw,Submit,Start,End,JobIDRaw; do
        run -0 replay_columns "$columns"
        [[ ${lines[0]} == "3 jobs over "* ]]
    done
    [[ $output == *"Skipped 4: step of a job"* && $output == *"Skipped 1: never ran"* ]]
}

@test "XDMoD's command gives the three jobs" {
    TZ=UTC sacct -aDXnP -S now-1day -o jobid,jobidraw,cluster,partition,qos,account,group,gid,user,uid,submit,eligible,start,end,elapsed,exitcode,state,nnodes,ncpus,reqcpus,reqmem,reqtres,alloctres,timelimit,nodelist,jobname >"$BATS_TEST_TMPDIR/log"
    run -0 sfathom replay "$BATS_TEST_TMPDIR/log" --nodes "$SLURM_CONF"
    [[ ${lines[0]} == "3 jobs over "*power=10 ]]
}

@test "each way to dump the site gives its limits and reservations" {
    cd "$BATS_TEST_TMPDIR"
    printf '%s\n' job,submit,runtime,limit,user,account,qos,cpu 1,0,5,9,root,root,,2 \
        2,0,5,9,user1,physics,,2 3,0,5,9,root,root,small,2 >jobs.csv
    sacctmgr dump fathom file=flat
    sacctmgr -P show assoc >listed
    sshare -aP >>listed
    scontrol show reservation >reservations
    for accounts in flat listed; do
        run -0 sfathom replay jobs.csv --nodes "$SLURM_CONF" --set AccountingStorageEnforce=limits \
            --dump "$accounts" --dump <(sacctmgr -P show qos) --dump reservations
        [[ ${lines[0]} == "1 jobs over "* && $output != *Adjusted* && $output != *"which account"* ]]
        [[ $output == *"Skipped 2: past a limit"*"DAILY of reservations"* ]]
    done
}

@test "without a trace, and without Fathom in Slurm, it replays the three jobs" {
    run -0 sfathom replay
    [[ ${lines[1]} == "3 jobs over "*", on 2 nodes with cpu=4,mem=8192,power=10" ]]
    [[ $output == *"Fathom is not installed."*"GraceTime of QOS"*"GrpTRESMins of associations"* ]]
}
