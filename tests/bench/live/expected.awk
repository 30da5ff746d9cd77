# From rows of NAME WAIT [EXPECTED FROM BY], for the jobs that waited over 15 minutes of the trace.
function hours(seconds) { return seconds * 30 / 3600 }
$2 > 30 {
    waited[$1]++
    if (NF < 3) next
    error = $2 > $3 ? $2 - $3 : $3 - $2
    if ($1 == "stock") {
        stock[++by_stock] = error
    } else {
        fathom[++by_fathom] = error
        within += $4 <= $2 && $2 <= $5
    }
}
END {
    own = median(fathom, by_fathom)
    other = median(stock, by_stock)
    printf "| Median error of the first expected start, against squeue --start on stock | ≤ 0.33× |"
    printf " %.2f× (%.2f h, %.2f h) |\n", own / other, hours(own), hours(other)
    printf "| Starts within the likely range | 70-90%% | %.0f%% |\n", 100 * within / by_fathom
    printf "| Waiting jobs that were shown a start | | %d of %d, and %d of %d on stock |\n",
        by_fathom, waited["fathom"], by_stock, waited["stock"]
}
