#!/usr/bin/env bats
# Fair share still decides who gets the machine. The accounts of user1 and user2 have shares 3:1.
# cluster: --no-boards --accounting --cpus 4 --conf PriorityWeightFairshare=10000 --conf PriorityWeightAge=1000
# shellcheck source=tests/cluster/select/queue.bash
source "$BATS_TEST_DIRNAME/queue.bash"

setup_file() {
    printf '%s\n' "add account large fairshare=3" "add account small fairshare=1" \
        "add user user1 account=large" "add user user2 account=small" \
        "add user user3 account=large fairshare=parent" | sacctmgr --immediate
}

# Has Slurm count the usage of the running jobs, which it does at a start and then every 5 minutes.
count_usage() {
    await_seconds "$occupant" TimeUsed 2
    cluster stop slurmctld
    start_controller
    eventually 60 has_usage "$1"
}

has_usage() {
    (($(sshare --noheader --parsable2 --accounts="$1" --format=RawUsage | head -1) > 0))
}

queue_both() {
    for_user user2 wide_job small-long --time=600
    for_user user1 wide_job large-long --time=600
    for_user user2 wide_job small-short --time=1
    for_user user1 wide_job large-short --time=1
}

# In these two tests, the account that starts first keeps ahead however long a start takes.
# Root has a share too, so that of the large account is 60%.
@test "with thrice the shares, an account that has used a third more goes first" {
    restart_with
    for_user user2 occupy --ntasks=3
    for_user user1 occupy --ntasks=4
    count_usage large
    queue_both
    await_order large-short large-long small-short small-long
}

@test "with thrice the shares, an account that has used over four times as much goes last" {
    restart_with
    for_user user1 occupy --ntasks=5
    for_user user2 occupy --ntasks=1
    count_usage small
    queue_both
    await_order small-short small-long large-short large-long
}

@test "a newcomer goes before the overdue flood of a user who has the account's share" {
    restart_with PriorityMaxAge=1 fathom_max_wait=0:01
    for_user user1 occupy --nodes=2 --exclusive
    flood=$(for_user user3 wide_job flood --time=1 --array=1-3)
    await_seconds "$flood" PendingTime 2
    count_usage large
    for_user user2 wide_job newcomer --time=600
    await_plan newcomer flood
    vacate
    await_starts newcomer flood flood flood
}
