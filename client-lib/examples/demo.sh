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
trap 'stop_daemon; jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$folder"' EXIT

# The daemon keeps a spare for a crash only under systemd, so it is started as systemd would start it, if that can be
# done. Nobody listens to what it tells systemd.
start_daemon() {
    local starter=()
    if command -v systemd-socket-activate >/dev/null; then
        export -p >"$folder/environment"
        # shellcheck disable=SC2016
        starter=(systemd-socket-activate -l "$FOLEY_SOCKET" bash -c
            '. "$0/environment"; SYSTEMD_EXEC_PID=$$ NOTIFY_SOCKET=$0/nobody exec "$@"' "$folder")
    fi
    ("${starter[@]}" "$build/foleyd" --state none --output "$1" 2>>"$folder/log" &)
}

# A crash and a restart each bring another process.
daemon_pid() {
    "$build/foleyctl" status 2>/dev/null | sed -n '1s/.*, pid \([0-9]*\),.*/\1/p'
}

stop_daemon() {
    daemon_pid | xargs -r kill
    for _ in {1..40}; do
        [ -n "$(daemon_pid)" ] || return 0
        sleep 0.025
    done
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
    stop_daemon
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
    caption <<<"Killing the daemon with SIGKILL."
    daemon_pid | xargs -r kill -KILL
    if [ -n "$(daemon_pid)" ]; then
        caption <<<"    Its spare has taken over."
    else
        start_daemon "$output"
        caption <<<"    It had no spare, so another is started."
    fi
    sleep 3
    [ -z "$player" ] || kill "$player" 2>/dev/null
}

# Says what to listen for, and then shows and runs a command of foleyctl.
operate() {
    caption <<<"$1"
    caption <<<"    \$ foleyctl ${*:2}"
    "$build/foleyctl" "${@:2}" 2>&1 | sed 's/^/    /' | caption
}

restart_the_daemon() {
    sleep 2.6
    operate "The operator restarts the daemon, which is process $(daemon_pid)." restart
    caption <<<"    Now process $(daemon_pid) is playing."
}

# A recorder is connected to one daemon at a time, so it would miss a moment of the restart. A daemon's own file does not.
record_handover() (
    export FOLEY_SOCKET=$folder/handover
    start_daemon "file:$build/demo-handover.wav"
    await_daemon || exit 1
    caption <<<"This scene goes to $build/demo-handover.wav."
    play_scene handover
    status=$?
    stop_daemon
    exit $status
)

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

play_scene() {
    "$build/examples/demo" "$1" | caption &
    local game=$!
    case $1 in
    crash) kill_the_daemon ;;
    handover) restart_the_daemon ;;
    mixing) mix_the_game ;;
    esac
    wait "$game"
}

for scene in "${scenes[@]}"; do
    echo
    if [ "$scene" = handover ] && [ "$output" = null ]; then
        record_handover || exit 1
    else
        play_scene "$scene" || exit 1
    fi
    [ "$scene" != mixing ] || "$build/foleyctl" untrim demo >/dev/null
done

echo
"$build/foleyctl" status || exit 1
if [ -n "${recorder:-}" ]; then
    kill "$recorder" && wait "$recorder"
    echo "Listen to $build/demo.wav."
fi
