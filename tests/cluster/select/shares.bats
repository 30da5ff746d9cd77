#!/usr/bin/env bats
# Fair share still decides who gets the machine. The test starts its own two clusters.

@test "accounts with shares 3:1 get what stock gives them, though the smaller has short jobs" {
    "$FATHOM_SOURCE/tests/bench/live/flood" 25 --stock >stock 3>&- &
    fathom=$("$FATHOM_SOURCE/tests/bench/live/flood" 25)
    wait $!
    stock=$(<stock)
    echo "the large account has $fathom per mille, and $stock under stock"
    ((10 * fathom >= 9 * stock && 10 * fathom <= 11 * stock))
}
