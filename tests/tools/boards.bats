# sfathom boards on a host without a cluster.
bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export SLURM_CONF=$PWD/none.conf HWLOC_XMLFILE=$PWD/machine.xml
    local device=sys/bus/pci/devices/0000:d8:00.1
    mkdir -p $device/{drm/renderD128,rom.u.0}
    touch $device/user_pf
    echo xilinx_u200_xdma_201830_2 >$device/rom.u.0/VBNV
    echo 1561465320 >$device/rom.u.0/timestamp
    {
        echo '<topology version="2.0">'
        echo "<object type=\"Machine\" os_index=\"0\" $(sets 0xf 0x3)>"
        socket 0 "" && socket 1 '<object type="PCIDev" pci_busid="0000:d8:00.1"
            pci_type="1200 [10ee:5001] [10ee:000e] 00"/>'
        echo '</object></topology>'
    } >machine.xml
}

sets() {
    echo "cpuset=\"$1\" complete_cpuset=\"$1\" nodeset=\"$2\" complete_nodeset=\"$2\""
}

# socket NUMBER DEVICES: two cores and a NUMA node, in hwloc's XML.
socket() {
    local cores nodes core
    printf -v cores 0x%x $((3 << 2 * $1))
    nodes=0x$((1 << $1))
    echo "<object type=\"Package\" os_index=\"$1\" $(sets "$cores" "$nodes")>"
    echo "<object type=\"NUMANode\" os_index=\"$1\" $(sets "$cores" "$nodes")/>"
    for core in $((2 * $1)) $((2 * $1 + 1)); do
        echo "<object type=\"Core\" os_index=\"$core\" $(sets "0x$((1 << core))" "$nodes")>"
        echo "<object type=\"PU\" os_index=\"$core\" $(sets "0x$((1 << core))" "$nodes")/></object>"
    done
    echo "$2</object>"
}

@test "a board's line has its slots, its shell and the cores of its NUMA node" {
    run -0 sfathom boards --gres-conf --sysfs sys --node n1 --slots 2 --opencl portable:1
    [[ ${lines[0]} == *"Gres=vfpga:u200:2,vfpga:opencl:2 for n1" ]]
    [[ ${lines[1]} == "# fpga0 is on NUMA node 1" ]]
    [[ ${lines[2]} == *" File=/dev/dri/renderD128,/dev/dri/renderD128 Cores=2-3 "*,interface:5d1211e8 ]]
    [[ ${lines[3]} == *"File=/dev/null,/dev/null Flags=board:fpga1,"*",platform:portable,device:1" ]]
}

@test "a board that is not yet declared is listed, and bad flags are refused" {
    run -0 sfathom boards --sysfs sys
    [[ ${lines[-1]} == *u200*0000:d8:00.1*"not in use"* ]]
    run -1 sfathom boards --gres-conf --sysfs sys --mode fast
    [[ $output == *"takes shared-image, turns or regions"* ]]
    run -1 sfathom boards --gres-conf --sysfs nowhere
    [[ $output == *"declare another device with --opencl"* ]]
}

@test "metrics give each board's health, load and power, and nothing stale" {
    echo "SchedulerParameters=fathom_store=$PWD,fathom_user=$(id -un)" >"$SLURM_CONF"
    mkdir boards open
    local files=file:/dev/null,file:/dev/null,file:/dev/null
    printf '%s;' version:1 "board:a,$files,milliwatts:40000" job:7,slots:1,held:4000,busy:1000 \
        job:8,slots:1,held:2000,busy:1000 "board:b,$files,fault:hot" "updated:$(date +%s)" >'boards/n"1.state'
    printf '%s;' version:1 "board:a,$files" updated:1 >boards/n2.state
    diff - <(sfathom metrics | grep ^fathom_board | grep -v 'board="b"} [03]$') <<'END'
fathom_board_busy_ratio{node="n\"1",board="a"} 0.75
fathom_board_power_watts{node="n\"1",board="a"} 40
fathom_board_slots{node="n\"1",board="a"} 3
fathom_board_slots_used{node="n\"1",board="a"} 2
fathom_board_tenants{node="n\"1",board="a"} 2
fathom_board_up{node="n\"1",board="a"} 1
fathom_board_up{node="n2",board="a"} 0
END
    [[ $(sfathom metrics) == *'fathom_board_up{node="n\"1",board="b"} 0'* ]]
}
