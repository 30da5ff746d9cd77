# Sums up what forecast_quality prints. Starts count for the jobs that waited over 15 minutes.
$1 == "start" && $2 > 900 {
    waits[++waited] = $2
    errors[waited] = $2 > $4 ? $2 - $4 : $4 - $2
    early += $2 < $3
    late += $2 > $5
}
$1 == "advice" {
    ratios[++advised] = $4 / $3
    sooner += $4 > 0
    cut_short += !$5
}
END {
    printf "| Median error of %d expected starts in replay | | %.1f h, of a median wait of %.1f h |\n",
        waited, median(errors, waited) / 3600, median(waits, waited) / 3600
    printf "| Starts within the likely range | 70-90%% | %.0f%% (%.0f%% before, %.0f%% after) |\n",
        100 - 100 * (early + late) / waited, 100 * early / waited, 100 * late / waited
    printf "| Of %d jobs that follow advice, start sooner | ≥ 90%% | %.0f%% |\n", advised, 100 * sooner / advised
    printf "| Their median gain, against the promise | 0.70-1.30× | %.2f× |\n", median(ratios, advised)
    printf "| Those that then reach their time limit | | %.0f%% |\n", 100 * cut_short / advised
}
