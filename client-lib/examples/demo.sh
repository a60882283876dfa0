#!/usr/bin/env bash
# Plays demo.c on a private daemon. In the middle of the scene it kills that daemon and starts another, to show that
# the game plays on. If there is no sound device, it records the scene to a WAV file instead. If the folder
# $FOLEY_SOUNDS has Ogg files, foleyctl plays them as a second client. Usage: demo.sh [BUILD_FOLDER]
set -u
build=${1:-build}
folder=$(mktemp -d)
export FOLEY_SOCKET=$folder/socket
# shellcheck disable=SC2046
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$folder"' EXIT

start_daemon() {
    "$build/foleyd" --state none --output "$1" 2>>"$folder/log" &
    daemon=$!
}

await_daemon() {
    for _ in {1..40}; do
        "$build/foleyctl" status "$@" >/dev/null 2>&1 && return
        sleep 0.025
    done
    return 1
}

output=device
start_daemon device
if await_daemon --check; then
    echo "Playing on the sound device."
else
    kill "$daemon" && wait "$daemon"
    output=null
    start_daemon "$output"
    await_daemon || { cat "$folder/log"; exit 1; }
    echo "There is no sound device, so the scene goes to $build/demo.wav."
    "$build/foleyctl" record "$build/demo.wav" >/dev/null 2>&1 &
    recorder=$!
fi

shopt -s nullglob
sounds=("${FOLEY_SOUNDS:-../shared/sounds/game}"/*.ogg)
if [ ${#sounds[@]} -gt 0 ]; then
    "$build/foleyctl" play --gain -12dB --position 3,0,-3 "${sounds[@]}" 2>>"$folder/log" &
fi
"$build/examples/demo" &
game=$!

sleep 5
echo "Killing the daemon with SIGKILL, and starting another."
{ kill -KILL "$daemon" && wait "$daemon"; } 2>/dev/null # hides the shell's own "Killed" notice
start_daemon "$output"
wait "$game" || exit 1
"$build/foleyctl" status || exit 1
if [ -n "${recorder:-}" ]; then
    kill "$recorder" && wait "$recorder"
    echo "Listen to $build/demo.wav."
fi
