#!/usr/bin/env bats
# The simulated Slurm against the real one, on made-up sites. Between them these seeds have every
# usual topic, and Slurm 22.05 and 24.11 do the same in each. docs/simulation.md has other seeds.
bats_require_minimum_version 1.5.0

setup() {
    ((EUID == 0)) || skip "needs root, to submit jobs as several users"
}

is_simulated_truly() {
    run -0 "$FATHOM_SOURCE/tests/simulation/differential/run" "$1"
    [[ ${lines[0]} == "seed $1 ($2): same" ]]
}

@test "priorities, starts and nodes are the real ones under fair share and limits" {
    is_simulated_truly 102 "priorities, limits, features, backfill"
}

@test "the same jobs start and are preempted among tiers and a reservation" {
    is_simulated_truly 105 "tiers, reservations, preemption, backfill"
}

@test "the same jobs are backfilled around licenses" {
    is_simulated_truly 114 "priorities, tiers, licenses, features, backfill"
}
