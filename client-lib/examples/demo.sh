#!/usr/bin/env bash
# Plays the scenes of demo.c on a private daemon, and does the operator's part in them. If there is no sound device, it
# records them to a WAV file instead. If the folder $FOLEY_SOUNDS has Ogg files, foleyctl plays them in the first scene,
# as a second client. Usage: demo.sh [BUILD_FOLDER [SCENE...]]
set -u -o pipefail
build=${1:-build}
scenes=("${@:2}")
[ ${#scenes[@]} -gt 0 ] || mapfile -t scenes < <("$build/examples/demo")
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
    echo "There is no sound device, so the scenes go to $build/demo.wav."
    "$build/foleyctl" record "$build/demo.wav" >/dev/null 2>&1 &
    recorder=$!
fi

# Each line gets its time, which is also its place in the recording.
SECONDS=0
caption() {
    while IFS= read -r line; do
        printf '%d:%02d  %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$line"
    done
}

kill_the_daemon() {
    shopt -s nullglob
    local sounds=("${FOLEY_SOUNDS:-../shared/sounds/game}"/*.ogg) player=
    if [ ${#sounds[@]} -gt 0 ]; then
        "$build/foleyctl" play --gain -12dB --position 3,0,-3 "${sounds[@]}" >/dev/null 2>>"$folder/log" &
        player=$!
    fi
    sleep 4
    caption <<<"Killing the daemon with SIGKILL, and starting another."
    { kill -KILL "$daemon" && wait "$daemon"; } 2>/dev/null # hides the shell's own "Killed" notice
    start_daemon "$output"
    sleep 3
    [ -z "$player" ] || kill "$player" 2>/dev/null
}

# Says what to listen for, and then shows and runs a command of foleyctl.
operate() {
    caption <<<"$1"
    caption <<<"    \$ foleyctl ${*:2}"
    "$build/foleyctl" "${@:2}" 2>&1 | sed 's/^/    /' | caption
}

mix_the_game() {
    sleep 2
    operate "The engine is too loud, so the designer turns it down." trim demo effects -15dB
    sleep 2
    operate "Now only the voice is heard." solo demo voices
    sleep 2
    operate "The others come back." unsolo demo
    sleep 2
    operate "The music is muted." mute demo music
    operate "The trim goes into the game's code." trims demo --code
}

for scene in "${scenes[@]}"; do
    echo
    "$build/examples/demo" "$scene" | caption &
    game=$!
    case $scene in
    restart) kill_the_daemon ;;
    mixing) mix_the_game ;;
    esac
    wait "$game" || exit 1
    [ "$scene" != mixing ] || "$build/foleyctl" untrim demo >/dev/null
done

echo
"$build/foleyctl" status || exit 1
if [ -n "${recorder:-}" ]; then
    kill "$recorder" && wait "$recorder"
    echo "Listen to $build/demo.wav."
fi
