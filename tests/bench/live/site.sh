# shellcheck shell=bash
# A site with fair share, which plays $work/trace.csv under Fathom and stock, and in replay.
# shellcheck source=tests/bench/live/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# A half-life and a greatest age of 7 days, divided by 30, and the shortest period that Slurm takes.
# Unless it enforces limits, Slurm does not charge a job for the time since its last calculation.
site=(PriorityType=priority/multifactor PriorityWeightFairshare=100000 PriorityWeightAge=10000
    PriorityWeightJobSize=1000 PriorityDecayHalfLife=336 PriorityMaxAge=336 PriorityCalcPeriod=1
    "AccountingStorageEnforce=limits,qos")

# The trace's users and accounts with equal shares, as sacctmgr dumps them.
write_accounts() {
    echo "Cluster - 'fathom'"
    awk -F, -v q="'" 'NR > 1 && !users[$5]++ {
            if (!accounts[$6]++) print "Parent - " q "root" q "\nAccount - " q $6 q ":Fairshare=1"
            print "Parent - " q $6 q "\nUser - " q $5 q ":DefaultAccount=" q $6 q ":Fairshare=1"
        }' "$work/trace.csv"
} >"$work/accounts.cfg"

# play_both OPTION...: on two clusters side by side, into $work/fathom.csv and $work/stock.csv.
play_both() {
    local line options=(--accounting "$@")
    for line in "${site[@]}"; do
        options+=(--conf "$line")
    done
    play_on fathom "${options[@]}" &
    play_on stock "${options[@]}" --stock &
    await_all
}

# replay POLICY [OPTION]...: on the nodes in $work/nodes.conf, into $work/POLICY.csv as play prints it.
replay() {
    printf '%s\n' "${site[@]}" "SchedulerParameters=bf_licenses,$SCALED_PERIODS" |
        cat "$work/nodes.conf" - >"$work/slurm.conf"
    sfathom replay "$work/trace.csv" --nodes "$work/slurm.conf" --policy "$1" "${@:2}" \
        --schedule "$work/schedule.csv" >"$work/$1.txt"
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { print $column["job"], $column["submit"], $column["start"], $column["end"] }' \
        "$work/schedule.csv" >"$work/$1.csv"
}

# waits_of NAME: the mean and the longest wait in $work/NAME.csv, but for jobs of the QOS scavenger.
waits_of() {
    awk -F, 'NR == FNR { if (/,scavenger,/) is_left_out[$1]; next }
        !($1 in is_left_out) { wait = $3 - $2; sum += wait; jobs++; if (wait > most) most = wait }
        END { printf "%.0f %d\n", sum / jobs, most }' "$work/trace.csv" "$work/$1.csv"
}

# report NAME TARGET [OPTION]...: the played waits, and replay's forecast with those options.
report() {
    local fathom fathom_longest stock stock_longest plan backfill
    read -r fathom fathom_longest < <(waits_of fathom)
    read -r stock stock_longest < <(waits_of stock)
    echo "| $1: mean wait against stock | ≤ $2× | $(ratio "$fathom" "$stock")× ($fathom s, $stock s) |"
    echo "| $1: longest wait against stock | |" \
        "$(ratio "$fathom_longest" "$stock_longest")× ($fathom_longest s, $stock_longest s) |"
    replay plan "${@:3}"
    replay backfill "${@:3}"
    read -r plan _ < <(waits_of plan)
    read -r backfill _ < <(waits_of backfill)
    echo "| $1: replay's forecast of the mean | | $(ratio "$plan" "$backfill")× ($plan s, $backfill s) |"
}

# use_slice WORKLOAD FIRST GROUP NODES: makes that the trace, on nodes that its jobs take whole.
use_slice() {
    "$here/slice" "$@" >"$work/trace.csv"
    printf '%s\n' "NodeName=node[1-$4] CPUs=1" "PartitionName=main Nodes=ALL Default=YES" \
        >"$work/nodes.conf"
}
