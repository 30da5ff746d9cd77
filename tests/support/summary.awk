# CTest counts files. This counts the tests in its logs, by each file's last attempt, and names
# those that could not run.
/^System: / { system_name = substr($0, 9) }
/^[0-9]+\/[0-9]+ Test: / {
    file = $3 " on " system_name
    if (file in passed) print "needed another attempt: " file
    passed[file] = failed[file] = skipped[file] = 0
    notes[file] = ""
}
/^ok [0-9]+ .*# skip/ {
    skipped[file]++
    sub(/^ok [0-9]+ /, "")
    notes[file] = notes[file] "not run: " file ": " $0 "\n"
    next
}
/^ok [0-9]+ / { passed[file]++ }
/^not ok [0-9]+ / { failed[file]++ }
/^All tests passed \(/ { passed[file] += $(NF - 2) }
/^Test Failed\.$/ && !failed[file] { failed[file] = 1 }
END {
    for (file in passed) {
        printf "%s", notes[file]
        all_passed += passed[file]
        all_failed += failed[file]
        all_skipped += skipped[file]
    }
    printf "%d passed, %d failed, %d skipped\n", all_passed, all_failed, all_skipped
}
