#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # for the job's shell; variance.bash and bats set them
# A step that is not profiled, or only in part, gets the true reasons.
# cluster: --no-boards --setup "$FATHOM_SOURCE/tests/cluster/variance/prolog.sh"
load variance

setup() {
    enter_scratch
    spool=$FATHOM_CLUSTER/spool
}

# because WORDS...: the last job's report has them all, and makes no claim about MPI.
because() {
    local words
    for words in "$@"; do
        not_profiled_because "$words" "$(last_job)"
    done
    reports false "$(last_job)" '.not_profiled | contains("MPI")'
}

@test "a prolog that replaces or unsets LD_PRELOAD is named, and one that adds to it does no harm" {
    PROLOG_DOES='echo export LD_PRELOAD=libm.so.6' srun --variance variance-brief
    because "replaced or unset LD_PRELOAD for a task (variance-brief)"
    printf '#!/bin/sh\necho unset LD_PRELOAD\n' >own && chmod +x own
    srun --variance --task-prolog="$PWD/own" variance-brief
    because "--task-prolog replaced or unset LD_PRELOAD"
    PROLOG_DOES='echo export LD_PRELOAD=libm.so.6:$LD_PRELOAD' \
        srun --variance --mpi=pmi2 variance-solver-mpich 0.4
    reports "1 false 0" "$(last_job)" \
        '"\(.ranks) \(.partial) \([.advice[] | select(contains("not profiled"))] | length)"'
}

@test "the step is not accused of a static tool that its prolog or epilog runs, but of its own" {
    printf '#!/bin/sh\nbusybox true\n' >own && chmod +x own
    LD_PRELOAD=$probe PROLOG_DOES='busybox true; sh -c "env -i true"' \
        srun --variance --task-prolog="$PWD/own" --task-epilog="$PWD/own" sleep 0
    not_profiled_because "as far as the probe could see, neither sleep nor" "$(last_job)"
    srun --variance ./own
    because "loaded into it (busybox)"
}

@test "under --multi-prog each task's own program is named" {
    local mode
    cp "$(command -v busybox)" busybox-1 && cp busybox-1 'busybox 0'
    printf '%s\n' '# 0 true' "1  busybox-%t tr\\" ue "* './busybox 0' true" >tasks
    for mode in 644 755; do
        chmod "$mode" tasks
        srun --variance --ntasks=2 --nodes=1 --multi-prog tasks
        because "linked statically, so no library can be loaded into it (busybox 0, busybox-1)"
        reports false "$(last_job)" '.not_profiled | contains("arrived")'
    done
    srun --variance echo '0 busybox'
    not_profiled_because "as far as the probe could see, neither echo nor" "$(last_job)"
}

@test "a prolog is not accused of what a failed task leaves open" {
    run ! srun --variance ./missing
    because "could not be started" "(missing)"
}

@test "a script that drops the probe gets each reason, with the programs" {
    printf '#!%s sh\n' "$(command -v busybox)" >script && chmod +x script
    srun --variance bash -ec 'LD_PRELOAD=libm.so.6 variance-brief; env -i /bin/true; ./script
        env -u FATHOM_STEP_FOLDER sleep 0; env -i ./missing 2>/dev/null || :'
    because "without the probe in LD_PRELOAD (true, variance-brief)" "loaded into it (script)" \
        "without FATHOM_STEP_FOLDER (sleep)"
}

@test "any number of programs leave a bounded number of notes" {
    run -0 srun --variance bash -ec 'for name in {a..z}; do ln -s /bin/true $name; env -i ./$name; done
        ls "$FATHOM_STEP_FOLDER"'
    ((${#lines[@]} == 5))
    because "(a, b, c, d, others)"
}

@test "a program for another processor is named" {
    cp /bin/true foreign
    printf '\1' | dd of=foreign bs=1 seek=4 conv=notrunc status=none
    srun --variance bash -c './foreign; :'
    because "not a 64-bit program for this kind of processor (foreign)"
}

@test "a program whose interpreter's segment comes last, as after patchelf, is not called static" {
    python3 - <<<'if True:
        import struct
        file = bytearray(open("/bin/true", "rb").read())
        start, count = struct.unpack_from("32xQ16xH", file)
        segments = [file[start + 56 * index:][:56] for index in range(count)]
        segments.sort(key=lambda segment: struct.unpack_from("I", segment) == (3,))
        file[start:start + 56 * count] = b"".join(segments)
        open("patched", "wb").write(file)'
    chmod +x patched
    srun --variance ./patched
    not_profiled_because "as far as the probe could see, neither patched nor" "$(last_job)"
}

@test "a set-uid program is named" {
    ((EUID == 0)) || skip "needs root, for a program of another user"
    install -o user1 -m 4755 /usr/bin/id other
    [[ $(srun ./other -un) == user1 ]] || skip "set-uid has no effect here"
    prints user1 srun --variance ./other -un
    because "set-uid, set-gid or has capabilities, so it ignores LD_PRELOAD (other)"
}

@test "a reason for one rank shows beside the profile of the other" {
    srun --variance --nodes=2 --mpi=pmi2 sh -c \
        '[ $SLURM_PROCID = 0 ] || unset LD_PRELOAD; exec variance-solver-mpich 0.4'
    mentions "on node2 was not profiled: a program was started without the probe" "$(last_job)"
    reports "1 true" "$(last_job)" '"\(.ranks) \(.partial)"'
}

# bound FOLDER: runs a program that sees the folder through a plain bind mount.
bound() {
    mkdir -p spare
    srun --variance unshare --mount sh -ec "mount --bind $1 spare; mount --move spare $1; variance-brief"
}

@test "a plain bind of the spool hides the step's folder, and the report says what to bind" {
    ((EUID == 0)) || skip "fathomd mounts the tmpfs only as root"
    bound "$spool"
    because "without access to the step's folder (variance-brief): bind $spool/steps itself"
    bound "$spool/steps"
    reports true "$(last_job)" '.observed > 0'
}

@test "a root without the library or the spool is named" {
    mkdir root && cp "$(command -v busybox)" root
    srun --variance unshare --map-root-user --root=root /busybox true
    because "in a container without Fathom's library (busybox)"
}

@test "a node without the probe says so" {
    cp -a "${probe%/*}" libraries && rm libraries/variance_probe.so
    mount --bind libraries "${probe%/*}"
    run srun --variance variance-brief
    umount --lazy "${probe%/*}"
    [[ $status == 0 && $output == *"lacks variance_probe.so"* ]]
    because "the node lacks the probe"
}

@test "a program without synchronisation is named, with what the probe can know" {
    srun --variance sleep 0
    not_profiled_because "as far as the probe could see, neither sleep nor" "$(last_job)"
}

@test "looking up a library, as ctypes and ldd do, is no reason" {
    cp /bin/true ld-linux.so.2
    printf '\1' | dd of=ld-linux.so.2 bs=1 seek=4 conv=notrunc status=none
    srun --variance bash -c 'env -i /sbin/ldconfig -p; ldd /bin/true; ./ld-linux.so.2 --verify /bin/true; :'
    not_profiled_because "as far as the probe could see, neither bash nor" "$(last_job)"
}

@test "a job cannot choose the folder that slurmstepd works in" {
    mkdir chosen
    FATHOM_STEP_FOLDER=$PWD/chosen LD_PRELOAD=$probe variance-brief
    FATHOM_STEP_FOLDER=$PWD/chosen FATHOM_VARIANCE_FOLDER=$PWD/chosen srun --variance variance-brief
    reports true "$(last_job)" '.observed > 0'
    prints variance.rank.0.0 ls chosen
}

@test "scrontab refuses Fathom's options, which Slurm would drop" {
    command -v scrontab || skip "this Slurm was packaged without scrontab"
    local option
    for option in variance shmem-heap=1G; do
        run ! scrontab - <<<"#SCRON --$option"$'\n@yearly true'
        [[ $output == *"does not pass --${option%=*} on from #SCRON lines"* ]]
    done
    run ! scrontab -l
    scrontab - <<<$'#SCRON --time=1\n@yearly srun --variance true'
    scrontab -r
}
