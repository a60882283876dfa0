#!/usr/bin/env bash
# Runs test programs that are built with ThreadSanitizer, and fails if it reports anything. Reports go to files, because
# a test does not look at the output or the exit status of every process that it starts: it kills many of its daemons.
# Usage: threads.sh REPORT_FOLDER PROGRAM...
set -u
here=$(dirname "$(realpath "$0")") reports=$(realpath -m "$1")
mkdir -p "$reports"
rm -f "$reports"/report.*
# By default every process sleeps for a second before it exits, and the tests start a thousand of them.
export TSAN_OPTIONS="atexit_sleep_ms=10 halt_on_error=1 log_path='$reports/report' suppressions='$here/tsan.suppressions'"
"$here/run.sh" "${@:2}"
status=$?
for report in "$reports"/report.*; do
    [ -e "$report" ] || continue
    cat "$report"
    echo "FAIL  ThreadSanitizer wrote $report"
    status=1
done
exit $status
