#!/usr/bin/env bats
# sfathom replay and export ask this cluster for its own history. The tests go on from each other.
# cluster: --nodes 1 --no-boards --accounting --sched fathom_mode=advise --setup $FATHOM_SOURCE/tests/cluster/replay/site.sh
bats_load_library cluster.bash

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# whole_node USER [sbatch's options]
whole_node() {
    as_user "$1" sbatch --parsable -D / -o /dev/null -n2 -t5 --wrap 'sleep 2' "${@:2}"
}

# await_ended COUNT: in the database and in Fathom's records.
await_ended() {
    eventually 90 prints "$1" bash -c "sacct -aXnP -S now-1hour -o State | grep -c COMPLETED"
    eventually 60 prints "$1" bash -c "sfathom -aXnP -S now-1hour -o State | grep -c COMPLETED"
}

private_database() {
    sed -i /^PrivateData/d "$FATHOM_CLUSTER/etc/slurmdbd.conf"
    echo "PrivateData=$1" >>"$FATHOM_CLUSTER/etc/slurmdbd.conf"
    cluster stop slurmdbd
    cluster start slurmdbd
    eventually 60 sacctmgr show config
}

@test "an empty history says what to do" {
    run -1 sfathom replay
    [[ $output == *"has no job that started"*"-S and -E"* ]]
}

@test "the simulation starts the jobs in the order that Slurm did, by QOS" {
    scontrol update PartitionName=main State=DOWN
    whole_node user2 -J $'left|right\n9|9'
    whole_node user1 --qos=urgent -L power:5
    scontrol update PartitionName=main State=UP
    scontrol create reservation ReservationName=nightly StartTime=now+2hours Duration=9 Nodes=node1 Users=root Flags=DAILY
    await_ended 2
    eventually 60 bash -c "sacctmgr -nP show reservations start=now end=now+1days | grep nightly"
    sfathom export saved
    grep -P '^1\tuser2\tbiology\tnormal\tmain\t.*\tleft\|right_9\|9$' saved/jobs.txt
    grep "^ReservationName=nightly .* Nodes=ALL " saved/reservations.txt
    # They may have come in different seconds, and no record says that the partition was down.
    awk -F '\t' -v OFS='\t' 'NR == 2 { first = $7 } NR > 1 { $7 = $8 = first } 1' saved/jobs.txt >same-second
    mv same-second saved/jobs.txt
    sfathom replay saved --policy backfill --schedule out.csv
    [[ $(tail -n +2 out.csv | sort -t, -k2n | cut -d, -f1 | xargs) == "2 1" ]]
    [[ $(sacct -aXnP -S now-1hour -o Start,JobID | sort | cut -d'|' -f2 | xargs) == "2 1" ]]
}

@test "in advise mode it makes the case, also on a configless host" {
    eventually 60 sfathom check
    run -0 env -u SLURM_CONF SLURM_CONF_SERVER=head sfathom replay --what-if "QOS=normal MaxJobsPU=1" \
        --what-if "Account=physics Fairshare=9"
    [[ $output == "Cluster fathom, from"*"2 jobs over"*"Fathom only advises."*"Switched on, it would have"* ]]
    [[ $output == *"Stock Slurm ran these jobs"*"leaves out: license/power."*"Fathom +2"*"biology: 1 jobs"* ]]
    [[ $output != *Adjusted* && $output != *"has not heard"* ]]
    # No default that scontrol shows is taken for a setting.
    [[ $output != *"Not modelled"* ]]
}

@test "in mode on it tells the saving, but only of the jobs that Fathom ordered" {
    sed -i s/fathom_mode=advise/fathom_mode=on/ "$SLURM_CONF"
    scontrol reconfigure
    eventually 60 bash -c "sfathom check | grep 'mode on'"
    run -0 sfathom replay
    [[ $output == *"is on, but has ordered only 0%"*"Switched on, it would have"*"Stock Slurm ran"* ]]

    # From a second in which no earlier job ran.
    since=$(($(SLURM_TIME_FORMAT=%s sacct -aXnP -S now-1hour -o End | sort | tail -n 1) + 1))
    echo "$since" >since
    whole_node user2 --begin="uts$((since + 1))"
    await_ended 3
    run -0 sfathom replay -S "uts$since"
    [[ $output == *"1 jobs over"*"Fathom is on."*"It has "*"Fathom ran these jobs"* ]]
    run -0 sfathom replay
    [[ $output == *"ordered only 33%"*"The record is of both"* ]]
}

@test "usage at the start is sshare's, less what has run since" {
    sfathom export -S "uts$(<since)" later
    sacct -aXnP -j 1,2 -o User,ElapsedRaw,QOS | sed 's/normal/1/; s/urgent/2/' >billed
    [[ $(wc -l <billed) == 2 ]]
    while IFS='|' read -r user elapsed factor; do
        # Of two CPUs. sshare prints whole numbers.
        awk -v user="$user" -v billed=$((elapsed * 2 * factor)) \
            '$2 == user { found = ($3 - billed) ^ 2 <= 4 } END { exit !found }' later/usage.txt
    done <billed
}

@test "an anonymous export of the real answers has no name left" {
    sfathom export --anonymize anonymous
    run -1 grep -rE 'physics|biology|science|urgent|normal|main|quiet|nightly|power|left|=fathom\b|"fathom"|/run' anonymous
    sfathom replay anonymous --json | jq -e '.jobs == 3 and .adjusted == [] and .not_modelled == []'
}

@test "what PrivateData hides is named, and without the jobs of others there is no replay" {
    private_database users,events,reservations
    run -0 as_user user1 sfathom replay
    [[ $output == *"=events hid"*"=users hid"*"=reservations hid"* ]]
    private_database jobs
    run -1 as_user user1 sfathom replay
    [[ $output == *"PrivateData=jobs hides"*operator* ]]
    sacctmgr -i modify user user1 set AdminLevel=Operator
    run -0 as_user user1 sfathom replay
    [[ $output == *"3 jobs over"* && $output != *" hid "* ]]
}

@test "a slurmdbd that is down is named" {
    cluster stop slurmdbd
    run -1 sfathom replay
    [[ $output == *"Connection refused"*"see that slurmdbd runs"* ]]
}
