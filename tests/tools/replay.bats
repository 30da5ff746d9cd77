#!/usr/bin/env bats
# sfathom replay and sfathom train, as an admin runs them.
bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    # Job 2 must wait for job 1. Job 3 can be backfilled, and job 4 would delay job 2.
    cat >jobs.csv <<'EOF'
job,submit,runtime,limit,user,cpu
1,1000,100,100,user1,3
2,1010,50,50,user2,4
3,1020,30,30,user1,1
4,1060,200,200,user2,1
EOF
}

busy_trace() {
    awk 'BEGIN {
        print "job,submit,runtime,limit,user,cpu"
        for (job = 1; job <= 800; job++) {
            runtime = 60 + job * 7919 % 3600
            print job "," job * 700 "," runtime "," 2 * runtime ",u" job % 7 "," 1 + job * 31 % 9
        }
    }' >busy.csv
}

@test "the schedule is on the trace's clock, from a plain, gzipped or piped trace" {
    gzip -k jobs.csv
    for trace in jobs.csv jobs.csv.gz -; do
        run -0 sfathom replay "$trace" --capacity cpu=4 --policy easy --schedule out.csv <jobs.csv.gz
        [[ $output =~ "Mean in seconds "\ +45.0 ]]
        [[ $(cut -d, -f1,2 out.csv | xargs) == "job,start 1,1000 2,1100 3,1020 4,1150" ]]
    done
}

@test "a gzip file that was cut short is refused, and the old schedule stays" {
    busy_trace
    gzip <busy.csv | head -c 3000 >cut.gz
    echo old >out.csv
    run -1 sfathom replay cut.gz --capacity cpu=16 --schedule out.csv
    [[ $output == *"damaged or cut short"* && $(<out.csv) == old ]]
}

@test "no output replaces the trace" {
    run -1 sfathom replay jobs.csv --capacity cpu=4 --schedule ./jobs.csv
    [[ $output == *"would overwrite"* && $(wc -l <jobs.csv) == 5 ]]
}

@test "--compare shows every policy, each resource, job sizes and users" {
    run -0 sfathom replay jobs.csv --capacity cpu=4 --compare
    [[ $output =~ Wait\ +backfill\ +easy\ +plan\ +mrsch ]]
    [[ $output == *Utilisation*cpu*"over 50%: 2 jobs"*"user1: 2 jobs"* ]]
}

# A flood of account a, and then one job of account b.
contended_trace() {
    {
        echo job,submit,runtime,limit,user,account,qos,partition,cpu
        for job in 1 2 3 4; do echo "$job,0,1000,1000,user1,a,low,long,4"; done
        echo 5,600,100,100,user2,b,high,short,4
    } >contended.csv
}

# start_of JOB ARGUMENT...: on stock Slurm.
start_of() {
    sfathom replay contended.csv --capacity cpu=4 --policy backfill --schedule out.csv "${@:2}" >report
    awk -F, -v job="$1" '$1 == job { print $2 }' out.csv
}

@test "--set turns fair share on, and results come by account, partition and QOS" {
    contended_trace
    [[ $(start_of 5) == 4000 ]]
    [[ $(start_of 5 --set priorityweightfairshare=0 --set PriorityWeightFairshare=1000) == 1000 ]]
    [[ $(<report) == *"by account"*"b: 1 jobs"*"by partition"*"short: 1 jobs"*"by QOS"*"high: 1 jobs"* ]]
}

@test "--set gives pools their partitions" {
    contended_trace
    [[ $(start_of 5 --set PartitionName=long --set "PartitionName=short PriorityTier=2") == 1000 ]]
}

@test "a QOS from a dump preempts, and --json counts it" {
    contended_trace
    printf '%s\n' 'Name|Priority|Preempt|GraceTime' 'low|0||00:01:00' 'high|9|low|00:00:00' >qos.txt
    [[ $(start_of 5 --dump qos.txt --set PreemptType=preempt/qos --set PreemptMode=REQUEUE --json) == 600 ]]
    jq -e '.jobs == 5 and .not_modelled == ["GraceTime of QOS"] and
        (.policies[0] | .name == "backfill" and .preemptions == 1 and
            (.by_qos | map([.name, .jobs, .preemptions])) == [["low", 4, 1], ["high", 1, 0]])' report
    run -1 sfathom replay contended.csv --capacity cpu=4 --dump qos.txt --schedule qos.txt
    [[ $output == *"would overwrite"* ]]
}

@test "a misspelt key is an error, and one that is not modelled is named" {
    run -1 sfathom replay jobs.csv --capacity cpu=4 --set PriorityWeigthAge=1
    [[ $output == *"no key 'PriorityWeigthAge'"* ]]
    run -0 sfathom replay jobs.csv --set "NodeName=n[1-2] CPUs=2" --set TopologyPlugin=topology/tree
    [[ $output == *"on 2 nodes with cpu=4"*"Not modelled: TopologyPlugin"* ]]
}

@test "the site's own settings choose the policy and its model" {
    run -1 sfathom replay jobs.csv --capacity cpu=4 \
        --set "SchedulerParameters=fathom_policy=mrsch,fathom_model=$PWD/absent.model"
    [[ $output == *absent.model* ]]
}

@test "--arrivals shortens the trace" {
    run -0 sfathom replay jobs.csv --capacity cpu=4 --arrivals 2
    [[ ${lines[0]} == "4 jobs over 00:00:30, on cpu=4" ]]
}

@test "names in a trace stay text on the terminal, the page and the schedule" {
    printf '=1+1,1070,5,5,<script>\033[2J,1\n' >>jobs.csv
    run -0 sfathom replay jobs.csv --capacity cpu=4 --html page.html --schedule out.csv
    [[ $output == *"<script>"* && $output != *$'\033'* ]]
    grep -q "'=1+1" out.csv
    [[ $(grep -c '<polyline' page.html) == 8 ]]
    run -1 grep -E '<script|https?:|nan' page.html
}

@test "a bad flag or model is named" {
    run -1 sfathom replay jobs.csv --capacity cpu=4 --policy fastest
    [[ $output == *"no policy 'fastest'"* ]]
    run -1 sfathom replay jobs.csv --capacity cpu=4 --arrivals nan
    [[ $output == *--arrivals* ]]
    head -c 900 "$FATHOM_BUILD/share/fathom/mrsch.model" >cut.model
    run -1 sfathom replay jobs.csv --capacity cpu=4 --policy mrsch --model cut.model
    [[ $output == *"cut.model: it is damaged"* ]]
}

@test "training shows progress, scores on held-out jobs and depends on its seed alone" {
    busy_trace
    train() { sfathom train busy.csv --capacity cpu=16 --episodes 3 "$@"; }
    run -0 train --seed 5 --output one.model
    [[ $output == *"3/3 episodes"*"Scored on 160 jobs"*backfill*before*after* ]]
    train --seed 5 --output same.model
    train --seed 6 --output other.model
    cmp one.model same.model
    run -1 cmp one.model other.model
    sfathom replay busy.csv --capacity cpu=16 --policy mrsch --model one.model
}

@test "training follows the site's settings" {
    busy_trace
    train() { sfathom train busy.csv --capacity cpu=16 --episodes 2 "$@"; }
    train --output plain.model
    train --set PriorityType=priority/multifactor --set PriorityWeightFairshare=1000 --output shares.model
    train --set SchedulerParameters=fathom_max_wait=600 --output bound.model
    run -1 cmp plain.model shares.model
    run -1 cmp plain.model bound.model
    run -1 sfathom train generated --set PriorityWeightAge=1 --output new.model
    [[ $output == *"--set needs a trace"* ]]
}

@test "the held-out jobs do not shape the model" {
    busy_trace
    awk -F, -v OFS=, 'NR > 641 { $3 = 1 } 1' busy.csv >other.csv
    sfathom train busy.csv --capacity cpu=16 --episodes 2 --output one.model
    sfathom train other.csv --capacity cpu=16 --episodes 2 --output other.model
    cmp one.model other.model
}

@test "training on too little says so, and writes nothing" {
    run -1 sfathom train jobs.csv --capacity cpu=4 --output new.model
    [[ $output == *"at least 500 jobs"* ]]
    busy_trace
    run -1 sfathom train busy.csv --capacity cpu=9000 --episodes 2 --output new.model
    [[ $output == *"nothing to learn"* && ! -e new.model ]]
}
