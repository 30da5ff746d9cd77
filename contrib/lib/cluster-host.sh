# shellcheck shell=bash
# The throw-away cluster's own view of the machine: network, folders, accounts and environment.

# Shows the cluster a copy of a file of the host, with these lines added.
overlay_file() {
    local copy=$FATHOM_CLUSTER/host/${1##*/}
    { cat "$1" && printf '%s\n' "${@:2}"; } >"$copy"
    mount --bind "$copy" "$1"
}

add_accounts() {
    local name id=61000 users=() groups=()
    for name in slurm fathom user1 user2 user3; do
        id=$((id + 1))
        if ! getent passwd "$name" >/dev/null; then
            users+=("$name:x:$id:$id::$FATHOM_CLUSTER/home/$name:/bin/bash")
            groups+=("$name:x:$id:")
            install -d -o "$id" -g "$id" "$FATHOM_CLUSTER/home/$name"
        fi
    done
    overlay_file /etc/passwd "${users[@]}"
    overlay_file /etc/group "${groups[@]}"
}

make_private_host() {
    # A new /run also hides the sockets of the host's munged, slurmd and MariaDB.
    mount -t tmpfs -o mode=755 cluster /run
    mount -t tmpfs cluster /dev/shm
    export FATHOM_CLUSTER=/run/cluster
    umask 022
    mkdir -p /run/munge "$FATHOM_CLUSTER"/{etc,home,host,log,pid,state,nodes,tmp,fathom}
    chmod 1777 "$FATHOM_CLUSTER/tmp"

    ip link set lo up
    # With 127.0.0.1 alone, getaddrinfo takes the host to have no IPv4.
    ip address add 127.0.0.2/8 dev lo
    hostname head
    # shellcheck disable=SC2154 # the options are read in contrib/cluster
    overlay_file /etc/hosts "127.0.0.1 localhost" "127.0.0.1 head" \
        "$(seq -f '127.0.0.1 node%.0f' "$nodes")"
    ((EUID != 0)) || add_accounts

    # Every account can reach Fathom here, whatever the rights on the checkout's parents.
    [[ ! -d $FATHOM_BUILD ]] || mount --bind "$FATHOM_BUILD" "$FATHOM_CLUSTER/fathom"

    # Options and job ids from the host's Slurm mean nothing here.
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SALLOC_@}" "${!SRUN_@}" "${!SQUEUE_@}" "${!SINFO_@}" \
        "${!SACCT_@}" "${!_SLURM_@}"
    export PATH=$FATHOM_CLUSTER/fathom/bin:$PATH
    export SLURM_CONF=$FATHOM_CLUSTER/etc/slurm.conf
    export TMPDIR=$FATHOM_CLUSTER/tmp XDG_CACHE_HOME=$FATHOM_CLUSTER/tmp
    # Open MPI's shared memory cannot tell nodes apart that have one host name.
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
    # In a step of fewer nodes than TreeWidth, each node takes itself for the root of Slurm's tree,
    # and PMIx's barrier waits for nobody. Open MPI 5 can then crash in MPI_Init.
    export SLURM_PMIX_FENCE=ring
    # With this component, OpenSHMEM programs crash in Open MPI 4's shmem_finalize.
    export OMPI_MCA_osc=^rdma
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}
