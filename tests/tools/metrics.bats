#!/usr/bin/env bats
# sfathom metrics on a store of made-up jobs, and the alerts that ship with it.
bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TZ=UTC SLURM_CONF=$PWD/slurm.conf
    echo "SchedulerParameters=fathom_store=$PWD/store,fathom_user=$(id -un)" >slurm.conf
    "$FATHOM_BUILD/tests/reports-fill" store forecasts 6
}

# has SAMPLE...: each is a whole line of the file scraped.
has() {
    for sample; do
        grep -qxF "fathom_$sample" scraped || { echo "no $sample in" && cat scraped && return 1; }
    done
}

@test "waits and the errors of forecasts are histograms that promtool accepts" {
    sfathom metrics -S 2026-03-02 >scraped
    promtool check metrics <scraped
    has 'job_wait_seconds_bucket{partition="de\"bug",le="60"} 1' \
        'job_wait_seconds_bucket{partition="main",le="'{'60"} 0','300"} 4','+Inf"} 5'} \
        'job_wait_seconds_'{'sum{partition="main"} 1200','count{partition="main"} 5'} \
        'runtime_forecast_ratio_bucket{le="'{'1.25"} 0','2"} 6'} \
        'start_forecast_error_seconds_'{'bucket{le="60"} 3','sum 660'} \
        'start_forecasts_total{outcome="'{'early"} 0','within"} 3','late"} 3'} 'job_passes_total{rule="plan"} 21'
}

@test "a wait counts at the start and a forecast at the end, and both begin again at midnight UTC" {
    sfathom metrics -S 2026-03-02T12:05 >scraped
    has 'job_wait_seconds_count{partition="main"} 2' 'runtime_forecast_ratio_count 6'
    TZ=JST-9 faketime '2026-03-03 08:59' sfathom metrics >scraped
    has 'job_wait_seconds_count{partition="main"} 5'
    TZ=JST-9 faketime '2026-03-03 09:01' sfathom metrics >scraped
    has 'job_wait_seconds_count{partition="main"} 0' 'runtime_forecast_ratio_count 0'
}

@test "without its store it still prints, and says that records are broken" {
    echo "PluginDir=$FATHOM_BUILD/lib/fathom" >>slurm.conf
    mv store gone && touch store
    PATH=$FATHOM_BUILD/bin "$FATHOM_BUILD/bin/sfathom" metrics >scraped
    has 'planner_up 0' 'check_findings{topic="records",verdict="broken"} 1'
}

@test "each alert fires on its fault and on nothing else" {
    rules=$FATHOM_SOURCE/contrib/monitoring/alerts.yml
    promtool check rules "$rules"
    promtool test rules "$BATS_TEST_DIRNAME/alerts.yml"
    diff <(grep -oP 'alert: \K\w+' "$rules" | sort) <(grep -oP 'alertname="\K\w+' "$BATS_TEST_DIRNAME/alerts.yml" | sort -u)
}
