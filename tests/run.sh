#!/usr/bin/env bash
# Runs the test programs given, from the top of the tree. It shows the output of those that fail, and prints the total
# last. Each program's output is kept beside it, in PROGRAM.log. A program that dies or hangs counts as a failure.
#
# Each test has a sandbox of its own, so programs run side by side, one for each core. Those that play in real
# time on a sound server run afterwards and one at a time, because they would hear the others' load as gaps.
set -u
together=() real_time=()
for program; do
    if grep -q sound_server_start "$program"; then real_time+=("$program"); else together+=("$program"); fi
done

run() {
    timeout --foreground --kill-after=5 600 "$1" >"$1.log" 2>&1 </dev/null
    echo "$? $SECONDS $1"
}

# Prints the exit status, the seconds and the name of each program when it has ended.
run_all() {
    export -f run
    # shellcheck disable=SC2016
    printf '%s\n' "${together[@]}" | xargs -r -P "$(nproc)" -n 1 bash -c 'run "$1"' -
    # shellcheck disable=SC2016
    printf '%s\n' "${real_time[@]}" | xargs -r -n 1 bash -c 'run "$1"' -
}

passed=0 failed=0 skipped=0 ended=0
while read -r status seconds program; do
    log=$program.log
    ok=$(grep -c '^\[       OK \]' "$log")
    bad=$(awk '/test\(s\) run/ { ran = 1 } /^\[==========\].*Running/ { ran = 0 }
               !ran && /^\[  (FAILED|ERROR ) +\] [a-z]/ { n++ } END { print n + 0 }' "$log")
    skips=$(sed -n 's/^\[  SKIPPED \] \([a-z][a-z0-9_]*\)$/\1/p' "$log" | sort -u)
    if [ "$status" -ne 0 ] || [ "$bad" -ne 0 ]; then
        [ "$bad" -ne 0 ] || bad=1
        cat "$log"
        echo "FAIL  $program (exit status $status)"
    else
        echo "ok    $program ($ok in $seconds s)"
    fi
    for name in $skips; do
        echo "      skipped: $name"
        skipped=$((skipped + 1))
    done
    passed=$((passed + ok)) failed=$((failed + bad)) ended=$((ended + 1))
done < <(run_all)
failed=$((failed + $# - ended))
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
