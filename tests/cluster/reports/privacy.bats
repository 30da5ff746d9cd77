#!/usr/bin/env bats
# cluster: --no-boards
# What real accounts can and cannot do to the store and the spool.
bats_load_library cluster.bash

setup_file() {
    ((EUID == 0)) || skip "only root gets a cluster with several accounts"
    for user in user1 user2; do
        as_user "$user" srun -D "$FATHOM_CLUSTER/home/$user" -J "secret-of-$user" --variance --mpi=pmix -n2 \
            "$FATHOM_CLUSTER/fathom/tests/variance-solver-openmpi" 1
    done
    eventually 60 prints $'no\nno' sfathom -aXnP -o VarPartial
}

setup() {
    store=$FATHOM_CLUSTER/store
    spool=$FATHOM_CLUSTER/spool
}

names_seen_by() {
    "$@" sfathom -aXnP -j 1,2 -o JobName | paste -sd,
}

@test "users read their own records and no others" {
    [[ $(names_seen_by as_user user1) == secret-of-user1 ]]
    [[ $(as_user user2 sfathom -XnP -o JobName) == secret-of-user2 ]]
    [[ $(as_user user2 sfathom show 2) == *"full speed"* ]]
    run -1 as_user user2 sfathom show 1
    [[ $(as_user user3 sfathom -u user1 -n 2>&1) == *"only admins"* ]]
}

@test "the kernel refuses even a user who knows the paths" {
    mapfile -t files < <(find "$store"/{open,ended,details,ids,incoming,profiles} "$spool" -type f)
    run as_user user1 grep -l secret-of-user1 "${files[@]}"
    [[ $output == *"$store/"*"/$(id -u user1)"* ]]
    run -2 as_user user3 grep -ls -e secret-of -e user1 "${files[@]}"
    [[ -z $output ]]
    details=$(find "$store/details" -name '1-*')
    as_user user1 cat "$details" >/dev/null
    run -1 as_user user2 cat "$details"
    [[ $output == *"Permission denied" ]]
}

@test "admins read all: the service's group, and root without its power over files" {
    [[ $(names_seen_by setpriv --reuid=user3 --regid=user3 --groups=fathom) == secret-of-user1,secret-of-user2 ]]
    [[ $(names_seen_by setpriv --bounding-set=-dac_override,-dac_read_search) == secret-of-user1,secret-of-user2 ]]
}

@test "no user can write, remove or lock anything" {
    while read -r path; do
        echo "$path"
        run ! as_user user1 test -w "$path"
    done < <(find "$store" "$spool" ! -type s)
    run ! as_user user1 flock -n "$store/lock" true
    run -1 as_user user1 sfathom prune --before now
}

@test "a running step's folder is closed to other users" {
    job=$(as_user user1 sbatch --parsable --variance -o folder --wrap 'printenv FATHOM_STEP_FOLDER; sleep 600')
    eventually 60 test -s folder
    as_user user1 touch "$(<folder)/mine"
    run ! as_user user2 ls "$(<folder)"
    run ! as_user user2 touch "$(<folder)/theirs"
    scancel "$job"
    eventually 60 test ! -e "$(head -n1 folder)"
}

@test "links and pipes in a step's folder lead nowhere and block nobody" {
    install -d -o fathom "$TMPDIR/kept"
    install -o fathom -m 600 <(echo precious) "$TMPDIR/kept/file"
    cat >meddle <<'EOF'
"$FATHOM_CLUSTER/fathom/tests/variance-solver-openmpi" 0.2
[ "$SLURM_PROCID" = 0 ] && cd "$FATHOM_STEP_FOLDER" || exit 0
ln -s "$TMPDIR/kept/file" variance.rank.0.1
ln -s "$TMPDIR/kept/file" variance.obstacle.static.0
mkfifo variance.rank.1.1
ln -s "$TMPDIR/kept" folder
EOF
    as_user user1 srun -D "$FATHOM_CLUSTER/home/user1" --variance --mpi=pmix -n2 sh "$PWD/meddle"
    eventually 60 prints "" ls "$spool/steps"
    [[ $(<"$TMPDIR/kept/file") == precious ]]
    run -1 grep -r precious "$store"
    as_user user2 srun -J next true
    eventually 60 prints COMPLETED as_user user2 sfathom -XnP --name next -o State
}

@test "the summary goes to the file that the job had open, not to its path" {
    echo untouched >"$TMPDIR/victim"
    home=$FATHOM_CLUSTER/home/user1
    as_user user1 sbatch --variance -o "$home/log" --wrap "mv $home/log $home/moved; ln -s $TMPDIR/victim $home/log"
    eventually 60 grep -q "fathom: " "$home/moved"
    [[ $(<"$TMPDIR/victim") == untouched ]]
}

@test "a job that fills its folder takes no room from the spool, and is recorded" {
    mount -o remount,size=8m "$spool/steps"
    # shellcheck disable=SC2016 # the job expands it
    run -1 as_user user1 srun -J greedy --variance bash -c 'head -c 99M /dev/zero >"$FATHOM_STEP_FOLDER/all"'
    [[ $output == *"No space left"* ]]
    eventually 60 prints FAILED sfathom -aXnP --name greedy -o State
    eventually 60 prints "" ls -A "$spool/steps"
    [[ $(findmnt --noheadings --output SIZE "$spool/vfpga/pages") == *16M ]]
}

@test "users find their ended jobs by id, without the index of everybody's" {
    eventually 90 prints "" bash -c "grep -ls secret-of-user1 $store/open/* || true"
    [[ $(names_seen_by as_user user1) == secret-of-user1 ]]
    run ! as_user user1 cat "$store/ids/0"
    [[ $output == *"Permission denied" ]]
}
