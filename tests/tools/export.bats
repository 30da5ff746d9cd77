#!/usr/bin/env bats
# sfathom replay without a trace, and sfathom export, on days of history from a stand-in for Slurm's
# commands. tests/cluster/replay has the real ones.
bats_require_minimum_version 1.5.0

# Every name of the site's has "zq" in it.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir slurm tmp
    for program in scontrol sacct sacctmgr; do
        ln -s "$FATHOM_SOURCE/tests/support/stand-in-slurm" "slurm/$program"
    done
    export PATH=$PWD/slurm:$PATH TZ=UTC TMPDIR=$PWD/tmp
    begin=1700000000 day=86400
    window=(-S "uts$begin" -E "uts$((begin + 10 * day))")
    cat >slurm/config <<EOF
AccountingStorageEnforce = associations,limits,qos
AccountingStorageTRES   = cpu,mem,node,billing,gres/gpu,gres/gpu:zqa100,license/zqcad
AccountingStorageType   = accounting_storage/slurmdbd
ClusterName             = zqhpc
DefMemPerCPU            = 1000
OverTimeLimit           = 0 min
PluginDir               = /zq/lib
PreemptMode             = OFF
PriorityDecayHalfLife   = 1-00:00:00
PriorityType            = priority/multifactor
PriorityWeightAge       = 1000
PriorityWeightFairShare = 10000
PriorityWeightQOS       = 2000
PriorityWeightTRES      = GRES/gpu:zqa100=10,License/zqcad=10
SchedulerParameters     = bf_licenses,fathom_store=$PWD/zqstore,fathom_partitions=zqmain,zqgpu
SelectType              = select/cons_tres
SuspendProgram          = /zq/bin/suspend
EOF
    for node in 1 2 3 10; do
        echo "NodeName=zqn$node CPUEfctv=8 CPUTot=9 AvailableFeatures=zqib,$((2080 + node))" \
            "Gres=$( ((node == 10)) && echo 'gpu:zqa100:2(S:0,1)' || echo '(null)') OS=Linux 6.1" \
            "RealMemory=64000 State=IDLE Weight=1 Reason=zqfan Weight=7"
    done >slurm/nodes
    cat >slurm/partitions <<'EOF'
PartitionName=zqmain AllowGroups=zqstaff Default=YES QoS=N/A MaxTime=1-00:00:00 Nodes=zqn[1-3] PreemptMode=OFF TRES=cpu=24
PartitionName=zqgpu Default=NO QoS=zqhigh MaxTime=UNLIMITED Nodes=zqn10 TRESBillingWeights=CPU=1,GRES/gpu:zqa100=8
EOF
    printf 'LicenseName=%s Total=4 Used=0\n' zqcad zqfem@zqserver >slurm/licenses
    printf '%s\n' 'Account|User|Partition|Par Name|Share|GrpTRES' 'root||||1|' 'azq|||root|1|' 'zqb|||root|1|' \
        'zqc|||zqb|1|gres/gpu:zqa100=2' 'azq|zqu0|||1|' 'zqb|zqu1|||1|' 'zqc|zqu2|||1|' 'zqc|zqu2|zqgpu||1|' >slurm/associations
    printf '%s\n' 'Name|Priority|Preempt|UsageFactor|MaxJobsPU' 'zqlow|0||1.000000|' 'zqhigh|9|zqlow|2.000000|4' >slurm/qos
    printf '%s\n' 'Name|NodeName|TimeStart|TimeEnd|Flags|TRES' \
        "zq course|zqn[2-3],zqgone|$((begin + 5 * day))|$((begin + 5 * day + 3600))|WEEKLY,SPEC_NODES|cpu=24" >slurm/reservations
}

# job ID USER ELIGIBLE START END CPUS [QOS]: on one node, with times from the window's begin.
job() {
    local accounts=(azq zqb zqc)
    printf '%s\t' "$1" "zqu$2" "${accounts[$2]}" "${7-zqlow}" zqmain "" $((begin + $3)) $((begin + $3)) \
        $((begin + $4)) $((begin + $5)) $(($5 - $4)) 03:00:00 "" "billing=$6,cpu=$6,node=1"
    echo "zqjob"
}

# More than the machine can take at times, though the record says that nobody waited.
busy_days() {
    awk -v OFS='\t' -v begin="$begin" 'BEGIN {
        split("azq zqb zqc", accounts, " "); split("zqsolve|x =zqfit 7 zq\"mesh", names, " ")
        for (id = 1; id <= 500; id++) {
            user = id * id % 7 % 3; at = begin - 40000 + id * 1000 - id % 25 * 990; gpu = id % 9 == 0
            runtime = 60 + id * 7919 % (2000 + 6000 * user); cpus = 1 + id * 31 % 8
            print id, "zqu" user, accounts[user + 1], id % 11 ? "zqlow" : "zqhigh", gpu ? "zqgpu" : "zqmain", "",
                at, at, at, at + runtime, runtime, id % 5 ? "05:00:00" : "Partition_Limit",
                id % 4 || gpu ? "" : "zqib&(2081|2082)", "billing=" cpus ",cpu=" cpus ",node=1" \
                (gpu ? ",gres/gpu=1,gres/gpu:zqa100=1" : "") (id % 6 ? "" : ",license/zqcad=3"), names[id % 4 + 1] id
        }
    }' >slurm/jobs
}

# refuses WORDS ARGUMENT...
refuses() {
    run -1 sfathom "${@:2}"
    [[ $output == *"$1"* ]]
}

start_in() {
    awk -F, -v job="$2" -v begin="$begin" '$1 == job { print $2 - begin }' "$1"
}

@test "jobs that ran at the start hold their nodes, and those that waited keep their age" {
    {
        job 1 0 -9000 -5000 700 8 && job 2 0 -9000 -4000 900 8
        job 3 0 -9000 -3000 5000 8 | sed "s/$((begin + 5000))/Unknown/"
        job 4 0 -2000 800 900 8 && job 5 0 10 900 1000 8 && job 6 0 -9000 -9000 -8000 8
    } >slurm/jobs
    run -0 sfathom replay "${window[@]}" --policy backfill --schedule out.csv
    [[ $output == *"At the start, 3 jobs ran and 1 waited"*"Adjusted 1: still running"* ]]
    [[ $(for id in 1 3 4 5 6; do start_in out.csv $id; done | xargs) == "-5000 -3000 700 800" ]]
    sfathom replay "${window[@]}" --json | jq -e '.cluster.agreement == "close" and
        (.policies | map([.name, .jobs, .mean_wait]) | first == ["backfill", 2, 1745] and last == ["as recorded", 2, 1845])'
    [[ -z $(ls -A tmp) ]]
}

@test "usage at the start is what earlier jobs were billed, decayed, and it decides who goes first" {
    # A half-life before the start, for 1,000 s, on 8 CPUs, at twice the price.
    job 1 0 $((-day - 500)) $((-day - 500)) $((-day + 500)) 8 zqhigh >slurm/jobs
    for id in 2 3 4; do job $id 2 0 0 $((id * 50)) 8; done >>slurm/jobs
    { job 5 0 10 100 1000 8 && job 6 1 20 150 1000 8; } >>slurm/jobs
    sfathom export "${window[@]}" saved
    [[ $(xargs <saved/usage.txt) == "Account User Partition RawUsage azq zqu0 8000" ]]
    sfathom replay saved --policy backfill --schedule out.csv
    [[ $(start_in out.csv 6) == 100 ]]
    sed -i 2s/8000/0/ saved/usage.txt
    sfathom replay saved --policy backfill --schedule out.csv
    [[ $(start_in out.csv 5) == 100 ]]
}

@test "a runaway job holds no node, and is billed only up to its limit" {
    job 1 0 $((-day - 5400)) $((-day - 5400)) $((9 * day)) 2 | sed "s/$((begin + 9 * day))/Unknown/" >slurm/jobs
    job 2 1 5 5 50 8 >>slurm/jobs
    sfathom export "${window[@]}" saved
    [[ $(tail -n 1 saved/usage.txt | cut -f4) == 10803 ]]
    sfathom replay saved --json | jq -e '.jobs == 1'
}

@test "a job that spans several queries counts once" {
    job 1 0 5 5 $((9 * day)) 1 >slurm/jobs
    sfathom replay "${window[@]}" --json | jq -e '.jobs == 1 and .skipped == []'
}

@test "the result says how far to trust it, and who gains and pays" {
    busy_days
    printf '%s\n' 'NodeName|TimeStart|TimeEnd|State' "zqn1|$((begin - day))|$((begin + day))|DOWN*" \
        "zqn2|$begin|Unknown|IDLE+POWERED_DOWN" >slurm/events
    sed -i 's/Nodes=zqn10/Nodes=zqn10,zqcloud[1-2]/' slurm/partitions
    run -0 sfathom replay "${window[@]}"
    [[ $output == "Cluster zqhpc, from 2023-11-14T22:13:20 to"*"on 4 nodes with cpu=32"* ]]
    [[ $output == *"not installed"*"Switched on, it would have"*"Stock Slurm ran"*"far off"* ]]
    [[ $output == *"drained for 2.5% of the time"*"does not show 2 nodes"*"leaves out: license/zqfem@zqserver."* ]]
    [[ $output == *"Not modelled: SuspendProgram"$'\n'* && $output != *Adjusted* && $output != *Skipped* ]]
    [[ $output =~ Wait\ +stock\ +Fathom\ +as\ recorded && $output == *"Who gains"* ]]
    sfathom replay "${window[@]}" --json | jq -e '(.gains | length > 0) and
        all(.gains[]; .mean_wait < .stock_mean_wait) and all(.pays[]; .mean_wait > .stock_mean_wait)'
    sed -i s/cons_tres/linear/ slurm/config
    run -0 sfathom replay "${window[@]}" --set PriorityWeightAge=0
    [[ $output == *"confines it to zqmain, zqgpu"*"the record is no test"*"none of this without SelectType"* ]]
}

@test "a node that was down throughout is left out" {
    busy_days
    printf '%s\n' 'NodeName|TimeStart|TimeEnd|State' "zqn3|$((begin - day))|Unknown|IDLE+DRAIN" >slurm/events
    run -0 sfathom replay "${window[@]}"
    [[ $output == *"on 3 nodes"*"leaves out 1 node,"* ]]
}

@test "an export replays as the cluster does, in any time zone and without Slurm" {
    busy_days
    sfathom replay "${window[@]}" --compare --json >live.json
    (umask 0 && sfathom export "${window[@]}" saved)
    [[ -z $(find saved -perm /077) ]]
    rm -r slurm
    TZ=JST-9 sfathom replay saved --compare --json | cmp - live.json
    run -1 grep -P '\t[=+@-]' saved/jobs.txt
}

@test "an anonymous export has none of the names, and gives every job the same start" {
    busy_days
    cp "$FATHOM_BUILD/share/fathom/mrsch.model" zq.model
    sed -i "s|bf_licenses|&,fathom_model=$PWD/zq.model,fathom_zqtypo=1|" slurm/config
    sfathom export "${window[@]}" plain
    sfathom export "${window[@]}" --anonymize anonymous
    rm zq.model
    cmp anonymous/mrsch.model "$FATHOM_BUILD/share/fathom/mrsch.model"
    run -1 grep -riE 'zq|208[12][|)]|Features=.*208' anonymous --exclude=mrsch.model
    for policy in backfill plan mrsch; do
        for folder in plain anonymous; do
            sfathom replay $folder --policy $policy --schedule $folder.csv --json >$folder.json
            jq -c '[.skipped, .adjusted, (.not_modelled, .without_capacity | length)]' $folder.json >>$folder.csv
        done
        cmp plain.csv anonymous.csv
    done
}

@test "export replaces nothing, and leaves nothing when it fails" {
    busy_days
    mkdir mine empty && echo precious >mine/jobs.txt && ln -s nowhere link
    for taken in mine mine/jobs.txt link; do
        refuses "no empty folder" export "${window[@]}" $taken
    done
    refuses "no folder to make" export "${window[@]}" no/such
    refuses "no job that started" export -S 2020-01-01 -E 2020-01-02 new
    [[ $(<mine/jobs.txt) == precious && ! -e new ]]
    sfathom export "${window[@]}" empty/
    refuses "would overwrite" replay empty --schedule empty/jobs.txt
    sfathom replay empty --html empty/page.html
    sfathom replay empty --html empty/page.html
}

@test "a folder of format 1 opens, and one that is torn or of a later release says so" {
    cp -r "$BATS_TEST_DIRNAME/export-1" saved
    sfathom replay saved --json | jq -e '.jobs == 4 and .nodes == 2 and .adjusted == [] and
        .cluster.running_at_start == 1 and .policies[0].mean_wait == 2000'
    refuses "-S and -E choose" replay saved -S now-1day
    rm saved/qos.txt
    refuses saved/qos.txt replay saved
    sed -i 's/"version":1/"version":2/' saved/export.json
    refuses export.json replay saved
    refuses "not a whole folder from sfathom export" replay slurm
}

@test "what-ifs stand side by side, in the text, the JSON and the page" {
    busy_days
    asked=("${window[@]}" --what-if "NodeName=new[1-40] CPUs=8 Features=zqib,2081; PartitionName=zqmain Nodes+=new[1-40]"
        --what-if "QOS=zqlow MaxJobs=1" --what-if "Account=azq MaxTRES=cpu=2" --what-if fathom_max_wait=5)
    run -0 sfathom replay "${asked[@]}"
    [[ $output =~ stock\ +Fathom\ +"stock +1"\ +"Fathom +1".*"Fathom +3"\ +"Fathom +4"\ +"as recorded" ]]
    [[ $output == *"+1  NodeName="*"on 44 nodes"*"+3  Account=azq"*"Skipped"*"past a limit"*"  Jobs  "* ]]
    sfathom replay "${asked[@]}" --json --html page.html | jq -e '.policies[0] as $stock | .what_if |
        .[0].policies[0].mean_wait < $stock.mean_wait and .[1].policies[0].mean_wait > $stock.mean_wait and
        (.[0].policies[0].by_size | map(.jobs)) == ($stock.by_size | map(.jobs)) and
        .[2].policies[0].jobs < $stock.jobs and (.[3].policies | map(.name)) == ["plan"]'
    [[ $(grep -c '<polyline' page.html) == 24 ]]
    run -1 grep -i nan page.html
}

@test "a what-if that would change nothing is named" {
    busy_days
    refuses "--what-if 'QOS=hihg MaxJobs=1': the site has no QOS 'hihg'" replay "${window[@]}" --what-if "QOS=hihg MaxJobs=1"
    refuses "no association" replay "${window[@]}" --what-if "Account=azq User=zqu1 MaxJobs=1"
    refuses "takes lines" replay "${window[@]}" --what-if " ; "
    refuses "save - in a file" replay - --what-if bf_window=9 </dev/null
    run -0 sfathom replay "${window[@]}" --policy backfill --what-if "NodeName=new[1-2] CPUs=8" \
        --what-if "PartitionName=mian PriorityTier=9"
    [[ $output == *"nodes that are in no partition (2)"*"+2  "*"changes no job's start"* ]]
    refuses "no policy 'fastest'" replay "${window[@]}" --policy fastest
}

@test "a terminal gets a progress bar, and a pipe none" {
    busy_days
    script -qec "sfathom replay ${window[*]} >/dev/null" /dev/null >screen </dev/null
    [[ $(<screen) == *"Asking sacct ["*"Replaying ["*$'%\033[K\r\033[K' ]]
    [[ -z $(sfathom replay "${window[@]}" 2>&1 >/dev/null) ]]
}

@test "each way in which Slurm cannot answer has its cause and its remedy" {
    busy_days
    refuses "is not before the end" replay -S now-1hour -E now-1day
    echo "sacct: error: Query time range too large" >slurm/sacct.error
    refuses "sacct failed (Query time range too large): see the log of slurmdbd, or ask for less" replay
    echo "slurm_load_ctl_conf error: Unable to contact slurm controller" >slurm/scontrol.error
    refuses "slurm controller): run this on a host of the cluster" export new
}
