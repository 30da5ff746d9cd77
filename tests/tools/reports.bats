#!/usr/bin/env bats
# The table, show, nodes, metrics and prune, on a store of made-up jobs.
bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TZ=UTC SLURM_CONF=$PWD/slurm.conf
    echo "SchedulerParameters=fathom_store=$PWD/store,fathom_user=$(id -un)" >slurm.conf
    "$FATHOM_BUILD/tests/reports-fill" store showcase
    all=(-a -S 2026-03-02)
}

# refuses WORDS ARGUMENT...
refuses() {
    run -1 sfathom "${@:2}"
    [[ $output == *"$1"* ]]
}

has_no_control_character() {
    ! LC_ALL=C grep -qP '[\x00-\x09\x0b-\x1f\x7f\xff]|\xc2\x9b' <<<"$1"
}

# Prints the page as it is after its script, and any script given, has run.
browse() {
    local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND'
        --user-data-dir="$PWD/profile" --window-size='1200,1400')
    ((EUID != 0)) || options+=(--no-sandbox)
    { sfathom show "$1" --html - && echo "<script>${2-}</script>"; } >page.html
    chromium "${options[@]}" --dump-dom "file://$PWD/page.html" 2>/dev/null
}

@test "a job's row has the fields of all four parts, and sums up its steps" {
    run -0 sfathom -j 1 -nP -o JobID,Wait,WaitReason,Variance,VarCoverage,VarCause,VarRank,VarNode,ShmemContexts,FpgaSlots,FpgaBusy,FpgaReloads
    [[ ${lines[0]} == "1|00:14:00|license/power|12.5|95.0|cpu-contention|1|node2|4|2|40.0|1" ]]
    [[ ${lines[1]} == "1.batch|||||||||||" ]]
    [[ ${lines[2]} == "1.0|||12.5|95.0|cpu-contention|1|node2|4|||" ]]
}

@test "the usual table leaves out the parts that no listed job used" {
    [[ $(sfathom -j 1) == *VarCause*ShmemContexts*FpgaBusy* ]]
    [[ $(sfathom -j 10 | head -n1) == *Elapsed\  ]]
}

@test "jobs sort by any field, and add up by user or account" {
    [[ $(sfathom "${all[@]}" -XnP -o JobID --sort=-AllocCPUS,-JobID | head -n3 | paste -sd,) == 2,20,16 ]]
    run -0 sfathom -a -j 1,2,3,4 -P --totals user
    [[ ${lines[0]} == "User|Jobs|Failed|CPUTime|MeanWait|Profiled|Variance|TimeLost|FpgaSlotTime" ]]
    [[ ${lines[2]} == "user1001|2|1|01:20:00|00:01:00|2|12.5|00:05:00|" ]]
    [[ $(sfathom -a -j 1,2,3,4 --totals account --json | jq -c '[.totals[].Account]') == '["physics","biology"]' ]]
}

@test "JSON has a version, numbers as numbers, and names as they are" {
    [[ $(sfathom -j 1,11 --json | jq -c '[.schema_version, .jobs[0].Elapsed, .jobs[0].steps[1].Variance, .jobs[1].JobName, .jobs[1].Variance]') == '[1,600,12.5,"two\nlines",null]' ]]
    [[ $(sfathom show 1 --json | jq -r '.job.steps[1].variance.regions[0].cause') == cpu-contention ]]
}

@test "hostile names stay text in every output" {
    local form job
    for form in -b -l -P -p --csv --json; do
        has_no_control_character "$(sfathom "${all[@]}" "$form" -o JobName%80,Account,JobID)"
    done
    has_no_control_character "$(sfathom "${all[@]}" --totals account)"
    for job in 10 11 12 13 14 15 16; do
        has_no_control_character "$(sfathom show "$job" && sfathom show "$job" --html -)"
    done
    [[ $(sfathom "${all[@]}" -P -o JobName,Account,JobID | awk -F'|' '{ print NF }' | sort -u) == 3 ]]
    [[ $(sfathom -Xn --csv -o JobName -j 12,15) == "\"say \"\"hi\"\", 'you'\""$'\n'"'=HYPERLINK(1)" ]]
}

@test "wide characters take two columns" {
    [[ $(sfathom -Xn -o JobName%13,JobID%2 -j 16) == " données 数据 16 " ]]
    [[ $(sfathom -Xn -o JobName%-10,JobID%2 -j 16) == "données +  16 " ]]
}

@test "show fits a screen at 2 and at 16,384 ranks" {
    for job in 1 2; do
        run -0 sfathom show "$job"
        (($(wc -l <<<"$output") <= 40 && $(LC_ALL=C.UTF-8 wc -L <<<"$output") <= 80))
        [[ $output == *"11 min for license/power"*▓*"00:02:00-00:04:00"*cpu-contention*"4 contexts"*"2 of 4 slots"*--cpu-bind* ]]
        has_no_control_character "$output"
    done
    [[ $(sfathom show 3) == *"raise --time"* ]]
}

@test "on a terminal, show has colour and fits its height" {
    run -0 env -u NO_COLOR script -qec 'stty rows 24 cols 80; sfathom show 2' /dev/null
    [[ $output == *$'\e['* ]]
    (($(wc -l <<<"$output") < 24))
}

# shellcheck disable=SC2016 # JavaScript
@test "the page draws its heat maps and zooms to a region" {
    command -v chromium >/dev/null || skip "Chromium is not installed"
    # Whether the first map has the colour of a slow cell where the slow rank is, and not elsewhere.
    local script='const map = document.querySelector("details").step.maps[0];
        const isSlow = (time, rank) => map.canvas.getContext("2d").getImageData(map.x(time), map.y(rank), 1, 1).data[2] < 100;
        const rank = map.ranks * 3 / 4 + map.ranksPerRow * (map.ranks > 2 ? .5 : 0);
        document.title = `drawn ${isSlow(180, rank)} ${isSlow(500, rank)}`;
        document.querySelector(".regions [tabindex]").click();
        document.title += ` zoomed ${map.step.view.end - map.step.view.begin} ${map.step.view.past - map.step.view.first}`;'
    [[ $(browse 1 "$script") == *"<title>drawn true false zoomed 240 2</title>"* ]]
    [[ $(browse 2 "$script") == *"<title>drawn true false zoomed 240 1025</title>"* ]]
    run -1 grep -E '(src|href)=|url\(|https?:' page.html
}

@test "a script in a job's name is shown, not run" {
    command -v chromium >/dev/null || skip "Chromium is not installed"
    [[ $(browse 14) == *"<h1>Job 14  &lt;/title&gt;&lt;/script&gt;&lt;script&gt;"* ]]
}

@test "a node is suspect only when several jobs and users agree" {
    run -0 sfathom nodes -S 2026-03-02 -nP -N 'node[2,3,97]'
    [[ ${lines[0]} == "node97|unconfirmed|"*"|1|1|1|1|cpu-contention|"* ]]
    [[ ${lines[1]} == "node2|suspect|"*"|3|4|2|2|cpu-contention|"* ]]
    [[ ${lines[2]} == "node3|fine|"* ]]
}

@test "metrics give variance by cause and node" {
    run -0 sfathom metrics -S 2026-03-02
    [[ $output == *'fathom_node_suspect{node="node2"} 1'*'fathom_planner_up 0'*'fathom_variance_lost_seconds{cause="cpu-contention"} 1229250'* ]]
}

@test "prune removes nothing on words that could mean two things" {
    before=$(sfathom "${all[@]}" -o JobID)
    refuses "only one thing" prune --before now-90
    refuses "only one thing" prune --before now-3m
    refuses "only one thing" prune --before 04/05/26
    refuses "more than once" prune --before now-900days --before now-9days
    cp slurm.conf sound.conf
    with_setting() {
        sed "s/\$/,$1/" sound.conf >slurm.conf
    }
    with_setting fathom_retention=90
    refuses "write 90-0 for days" prune
    with_setting fathom_retention=24:00
    refuses "no clear unit" prune
    with_setting fathom_retention=3m
    refuses "not '3m'" prune
    with_setting fathom_stor=elsewhere
    refuses "nothing was changed" prune --before now
    cp sound.conf slurm.conf
    [[ -n $before && $(sfathom "${all[@]}" -o JobID) == "$before" ]]
}

@test "prune keeps everything until it is given a period" {
    run -0 sfathom prune
    [[ $output == *forever* ]]
    run -1 sfathom prune --before now+1day
    sed -i 's/$/,fathom_retention=1-0/' slurm.conf
    [[ $(sfathom prune --dry-run) == "Would remove 11 jobs"* ]]
    [[ $(sfathom prune) == "Removed 11 jobs"* ]]
    [[ $(sfathom "${all[@]}" -nP -o JobID) == 20 ]]
}

@test "mistakes are named" {
    refuses "no field 'MaxRSS'" -o JobID,MaxRSS
    refuses "'12x' is not a job id" -j 12x
    refuses "'soon' is not a time" -S soon
    refuses "is after the end" -S now -E now-1day
    refuses "'DONE' is not a state" -s DONE
    refuses "no record of job 99" show 99
    refuses "no step 5" show 1.5
    rm -r store
    refuses "does not exist on this host" -j 1
}
