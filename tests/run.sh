#!/usr/bin/env bash
# Runs the test programs given, from the top of the tree. Shows the output of those that fail, and closes with
# the total. A program that dies or hangs counts as a failure of its own.
set -u
passed=0 failed=0 skipped=0
for program; do
    log=$program.log
    timeout --kill-after=5 600 "$program" >"$log" 2>&1 </dev/null
    status=$?
    ok=$(grep -c '^\[       OK \]' "$log")
    bad=$(awk '/test\(s\) run/ { ran = 1 } /^\[==========\].*Running/ { ran = 0 }
               !ran && /^\[  (FAILED|ERROR ) +\] [a-z]/ { n++ } END { print n + 0 }' "$log")
    skips=$(sed -n 's/^\[  SKIPPED \] \([a-z].*\)/\1/p' "$log" | sort -u)
    if [ "$status" -ne 0 ] || [ "$bad" -ne 0 ]; then
        [ "$bad" -ne 0 ] || bad=1
        cat "$log"
        echo "FAIL  $program (exit status $status)"
    else
        echo "ok    $program ($ok)"
    fi
    for name in $skips; do
        echo "      skipped: $name"
        skipped=$((skipped + 1))
    done
    passed=$((passed + ok)) failed=$((failed + bad))
done
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
