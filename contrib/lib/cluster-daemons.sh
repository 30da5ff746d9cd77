# shellcheck shell=bash disable=SC2154 # the options are read in contrib/cluster
# Starts and stops the throw-away cluster's daemons.

# await DAEMON COMMAND...: waits until COMMAND succeeds, or shows the daemon's log and gives up.
await() {
    local daemon=$1 deadline=$((SECONDS + 90))
    until "${@:2}" &>/dev/null; do
        if ((SECONDS > deadline)) || ! is_running "$daemon"; then
            tail -n 20 "$FATHOM_CLUSTER/log/$daemon.log" >&2
            die "$daemon did not come up"
        fi
        sleep 0.05
    done
}

is_running() {
    local state
    { read -r _ _ state _ <"/proc/$(<"$FATHOM_CLUSTER/pid/$1")/stat"; } 2>/dev/null &&
        [[ $state != Z ]]
}

# launch DAEMON COMMAND...: etc/DAEMON.env, if there is one, adds NAME=VALUE lines to its environment.
launch() {
    local variables=() file=$FATHOM_CLUSTER/etc/$1.env
    [[ ! -f $file ]] || mapfile -t variables <"$file"
    (
        cd /
        # A daemon that kept bats' descriptors would keep bats waiting.
        setsid env "${variables[@]}" "${@:2}" </dev/null &>>"$FATHOM_CLUSTER/log/$1.log" 3>&- 4>&- &
        echo $! >"$FATHOM_CLUSTER/pid/$1"
    )
}

is_listening() {
    [[ -n $(ss -Hltn "sport = :$1") ]]
}

start_daemon() {
    case $1 in
        munged)
            mungekey --create --keyfile="$FATHOM_CLUSTER/etc/munge.key"
            launch munged munged --foreground --force --key-file="$FATHOM_CLUSTER/etc/munge.key" \
                --seed-file=/run/munge/seed
            await munged test -S /run/munge/munge.socket.2
            ;;
        mariadb)
            local server=(--no-defaults "--user=$(id -un)" "--datadir=$FATHOM_CLUSTER/mariadb")
            # slurmdbd keeps stored procedures, which need the system tables.
            quietly mariadb-install-db "${server[@]}" --skip-test-db
            # With Debian 13's client library, a slurmdbd that has to create its database fails.
            mkdir "$FATHOM_CLUSTER/mariadb/slurm_acct_db"
            launch mariadb mariadbd "${server[@]}" --skip-grant-tables --socket=/run/mariadb.socket \
                --bind-address=127.0.0.1
            await mariadb test -S /run/mariadb.socket
            ;;
        slurmdbd)
            launch slurmdbd slurmdbd -D
            await slurmdbd is_listening 6819
            ;;
        slurmctld)
            launch slurmctld slurmctld -D
            await slurmctld is_listening 6817
            ;;
        # fathomdN is that of nodeN, as a host of its own.
        fathomd*)
            local log=$FATHOM_CLUSTER/log/$1.log host=head
            [[ $1 == fathomd ]] || host=node${1#fathomd}
            [[ ! -f $log ]] || mv "$log" "$log.old"
            if [[ $host == head ]]; then
                launch "$1" fathomd
            else
                launch "$1" unshare --uts sh -c "hostname $host && exec fathomd"
            fi
            await "$1" grep -q "is running" "$log"
            ;;
        *)
            mkdir -p "$FATHOM_CLUSTER/nodes/$1/tmp"
            chmod 1777 "$FATHOM_CLUSTER/nodes/$1/tmp"
            # Open MPI 5 finds its peers on a node by this name.
            launch "$1" PMIX_HOSTNAME="$1" slurmd -D -N "$1"
            ;;
    esac
}

signal_daemon() {
    kill "-$1" "$(<"$FATHOM_CLUSTER/pid/$2")"
    while is_running "$2"; do
        sleep 0.05
    done
}

stop_daemon() {
    signal_daemon TERM "$1"
}

kill_daemon() {
    signal_daemon KILL "$1"
}

nodes_are_up() {
    local states
    states=$(sinfo --noheader --format=%T) && [[ -n $states && $states != *unknown* ]]
}

start_cluster() {
    start_daemon munged
    if $accounting; then
        start_daemon mariadb
        start_daemon slurmdbd
        sacctmgr --immediate add cluster fathom >/dev/null
        # A script given to --setup may leave commands here, for what slurm.conf depends on.
        [[ ! -f $FATHOM_CLUSTER/etc/accounts ]] ||
            sacctmgr --immediate <"$FATHOM_CLUSTER/etc/accounts" >/dev/null
    fi
    ! $fathom || start_daemon fathomd
    start_daemon slurmctld
    local node
    for node in $(sinfo --noheader --Node --format=%N | sort -u); do
        start_daemon "$node"
    done
    await "$node" nodes_are_up
}
