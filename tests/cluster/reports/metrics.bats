#!/usr/bin/env bats
# What Prometheus learns of a live cluster, which has no slurmdbd.
# cluster: --nodes 1 --conf "PartitionName=main Nodes=ALL Default=YES MaxTime=600"
bats_load_library cluster.bash

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# shows PATTERN...: each matches a whole line of the metrics.
shows() {
    sfathom metrics -S now-1hour >scraped
    for pattern; do
        grep -qxE "fathom_$pattern" scraped || { echo "no $pattern in" && cat scraped && return 1; }
    done
}

@test "a sound cluster shows its mode, its lifts and the waits of its jobs" {
    first=$(submit -n2 -t5 --wrap 'sleep 300')
    await_state "$first" RUNNING
    submit -n2 -t500 --wrap true
    submit -n2 -t1 --wrap true
    eventually 60 shows 'planner_lifted_jobs [12]' 'job_wait_seconds_count\{partition="main"\} 1'
    scancel "$first"
    eventually 60 shows 'planner_lifted_starts_total [1-3]' 'job_wait_seconds_count\{partition="main"\} 3' \
        'runtime_forecast_ratio_count [23]' 'planner_up 1' '(planner|configured)_mode\{mode="on"\} 1' 'board_up.* 1'
    run -1 grep 'verdict="broken"} [^0]' scraped
    promtool check metrics <scraped
}

@test "each query of the dashboard, and each name in the alerts, is found in the real metrics" {
    # No job here was profiled, so those of nodes come from a store of made-up ones.
    "$FATHOM_BUILD/tests/reports-fill" store showcase
    echo "SchedulerParameters=fathom_store=$PWD/store,fathom_user=$(id -un)" >made-up.conf
    SLURM_CONF=$PWD/made-up.conf sfathom metrics -S 2026-03-02 | grep '^fathom_node_.*"node[12]"' >>scraped

    monitoring=$FATHOM_SOURCE/contrib/monitoring
    mapfile -t names < <(grep -ohE '\bfathom_\w+' "$monitoring"/* | sort -u)
    for name in "${names[@]}"; do
        grep -qE "^${name}[ {]" scraped || { echo "there is no $name" && false; }
    done
    # shellcheck disable=SC2016 # these are Grafana's variable and jq's
    jq -n --rawfile metrics scraped --slurpfile board "$monitoring/dashboard.json" '{tests: [{
        interval: "1m",
        input_series: [$metrics | splits("\n") | capture("^(?<name>fathom_\\w+)(\\{(?<labels>.*)\\})? (?<value>\\S+)$") |
            {series: "\(.name){instance=\"head\",\(.labels // "")}", values: "\(.value)+0x5"}],
        promql_expr_test: [$board[0].panels[].targets[].expr |
            {expr: "count(\(gsub("\\$instance"; "head"))) > bool 0", eval_time: "5m", exp_samples: [{labels: "{}", value: 1}]}]
    }]}' >queries.json
    jq -e '.tests[0].promql_expr_test | length > 15' queries.json
    promtool test rules queries.json
}

@test "a mode that slurmctld has not read yet, and a typo that switches the planner off, both show" {
    sed -i s/fathom_mode=on/fathom_mode=advise/ "$SLURM_CONF"
    eventually 60 shows 'configured_mode\{mode="advise"\} 1' 'planner_mode\{mode="advise"\} 0'
    sed -i s/fathom_mode=advise/fathom_mode=on,fathom_max_wiat=60/ "$SLURM_CONF"
    scontrol reconfigure
    eventually 60 shows 'planner_up 0' 'planner_mode\{mode="off"\} 1' \
        'check_findings\{topic="settings",verdict="broken"\} 1'
}

@test "replay says that there is no slurmdbd, and what to do" {
    eventually 60 scontrol show config
    run -1 sfathom replay
    [[ $output == *"has no slurmdbd: set AccountingStorageType"*"takes a trace"* ]]
}
