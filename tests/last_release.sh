#!/usr/bin/env bash
# Builds release 0.1.0 from git's history, and runs some of its audio tests, which judge rendered samples. They are
# compiled with that release's header and linked to its libfoley.so, as a game of that time was. Each runs with the
# new library, the new daemon, and both. Then it runs old_daemon_test on that release's daemon.
# Usage: last_release.sh BUILD_FOLDER
set -euo pipefail
commit=bdb168f411e04715ca9dcd5ecaf769614d943cd8
tests=(play_test stream_test time_test mix_test)
here=$(dirname "$(realpath "$0")") new=$(realpath "$1")
tree=$new/release-0.1.0
old=$tree/build

if [ ! -d "$tree" ]; then
    if [ ! -e .git ] || ! git cat-file -e "$commit" 2>/dev/null; then
        echo "This tree has no git history with release 0.1.0 in it, so that release is not tested."
        exit 0
    fi
    mkdir -p "$tree.new"
    git archive "$commit" | tar -x -C "$tree.new"
    mv "$tree.new" "$tree"
fi
# The paths below are those of the release's tree, not of this one.
# The shared library stands before the release's archive of everything, so the foley_ functions come from it.
# shellcheck disable=SC2016
make -s -C "$tree" WERROR= VARIANT= all "${tests[@]/#/build/shared/}" --eval \
    'build/shared/%: build/obj/tests/audio/%.o build/libfoley.so build/obj/everything.a
	mkdir -p $(@D) && $(LINK) $^ $(TEST_LIBS) -o $@' >/dev/null

# mix TITLE LIBRARY_FOLDER DAEMON_FOLDER: the tests start build/foleyd, so each mix has a folder to run in.
mix() (
    echo "Programs of release 0.1.0 with $1:"
    rm -rf "$tree/mix"
    mkdir -p "$tree/mix/build"
    cd "$tree/mix"
    ln -s "$3/foleyd" "$old/foleyctl" "${tests[@]/#/$old/shared/}" build
    export LD_LIBRARY_PATH=$2
    ldd "build/${tests[0]}" | grep -F "=> $2/libfoley.so.0" >/dev/null || { echo "They do not load $2/libfoley.so.0."; exit 1; }
    "$here/run.sh" "${tests[@]/#/build/}"
)
mix "the new library and the new daemon" "$new" "$new"
mix "their own library and the new daemon" "$old" "$new"
mix "the new library and their own daemon" "$new" "$old"

echo "Today's additions with the daemon of release 0.1.0:"
rm -rf "$tree/mix"
mkdir -p "$tree/mix/$1"
cd "$tree/mix"
ln -s "$old/foleyd" "$new/tests/release/old_daemon_test" "$1"
"$here/run.sh" "$1/old_daemon_test"
