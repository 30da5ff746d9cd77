# CTest counts files. This counts the tests in its logs, and names those that failed or could not run.
/^System: / { system_name = substr($0, 9) }
/^[0-9]+\/[0-9]+ Test: / {
    file = $3 " on " system_name
    failed_before = failed
}
/^ok [0-9]+ .*# skip/ {
    skipped++
    sub(/^ok [0-9]+ /, "")
    print "not run: " file ": " $0
    next
}
/^ok [0-9]+ / { passed++ }
/^not ok [0-9]+ / {
    failed++
    sub(/^not ok [0-9]+ /, "")
    print "failed: " file ": " $0
}
/^All tests passed \(/ { passed += $(NF - 2) }
/^Test Failed\.$/ && failed == failed_before {
    failed++
    print "failed: " file
}
END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }
