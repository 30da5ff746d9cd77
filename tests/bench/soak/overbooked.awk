# Reads the soak's events in order of time: TIME start|end NODES POWER CPUS MEGABYTES SLOTS.
# Prints how many starts went past a capacity, and the most jobs that ran at once.
BEGIN { kinds = split(capacities, capacity, " ") }

{
    sign = $2 == "start" ? 1 : -1
    running += sign
    fullest = running > fullest ? running : fullest
    over = (power_used += sign * $4) > power
    gsub(/[^-0-9,]/, "", $3)
    for (range = split($3, ranges, ","); range > 0; range--) {
        last = split(ranges[range], ends, "-")
        for (node = ends[1] + 0; node <= ends[last] + 0; node++)
            for (kind = 1; kind <= kinds; kind++)
                over += (used[node, kind] += sign * $(4 + kind)) > capacity[kind] + 0
    }
    overbooked += sign > 0 && over > 0
}

END { print overbooked + 0, fullest }
