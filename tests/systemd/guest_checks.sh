#!/bin/bash
# Runs inside the guest: with a client playing, the daemon is restarted, upgraded, killed and hung, as a system service and
# as a user's, and is given a mistake in foley.conf. The guest has no sound card, so the mixer's meter
# shows that the tone is back.
# shellcheck disable=SC2016
set -u

await() {
    local what=$1
    shift
    for _ in {1..300}; do
        "$@" >/dev/null 2>&1 && echo "ok    $what" && return
        sleep 0.1
    done
    echo "FAIL  $what"
    journalctl --no-pager -n 25
    exit 1
}

main_pid() {
    "${as[@]}" systemctl "$scope" show -P MainPID foley.service
}

is_heard() {
    [ "$(main_pid)" != "$1" ] && "${as[@]}" foleyctl status --json | grep -q '"peak": 0\.[1-9]'
}

unit() {
    "${as[@]}" systemctl "$scope" "$@" foley.service
}

# Succeeds if the command exits with status 1 and names the line of foley.conf that has the mistake.
names_mistake() {
    local said
    said=$("${as[@]}" foleyctl "$1" 2>&1)
    [[ $? == 1 && $said == *foley.conf:*voicse* ]]
}

# systemd gives each start of a unit a new id.
is_not_started_again() {
    local id
    id=$(unit show -P InvocationID)
    sleep 4
    [[ $id && $id == "$(unit show -P InvocationID)" ]]
}

expect() {
    "${@:2}" >/dev/null 2>&1 || await "$1" false
    echo "ok    $1"
}

answers() {
    "${as[@]}" foleyctl status | grep -q ", pid $1,"
}

# Succeeds if systemd's main process is the daemon that answers, and is not the one given.
follows_from() {
    local pid
    pid=$(main_pid)
    [ "$pid" != "$1" ] && answers "$pid"
}

# Runs a command that must bring a new daemon by a handover, and not by a new start of the unit.
try_handover() {
    local what=$1 pid id
    pid=$(main_pid) id=$(unit show -P InvocationID)
    expect "$scope: $what" "${@:2}"
    expect "$scope: systemd follows the new process" follows_from "$pid"
    await "$scope: it is heard, and the old one has gone" eval 'is_heard 0 && [ ! -e "/proc/$pid" ]'
    expect "$scope: the unit was not started again" [ "$id" = "$(unit show -P InvocationID)" ]
}

try_handovers() {
    local pid
    try_handover "foleyctl restart" "${as[@]}" foleyctl restart
    try_handover reload unit reload
    try_handover "an upgrade of the package" /postinst configure 0.2.0
    expect "$scope: the new process feeds the watchdog" is_not_started_again
    pid=$(main_pid)
    kill -STOP "$pid"
    await "$scope: and is replaced if it hangs" is_heard "$pid"
    try_handover "another reload" unit reload
    pid=$(main_pid)
    kill -KILL "$pid"
    await "$scope: the new process is replaced if it is killed" is_heard "$pid"
    pid=$(main_pid)
    expect "$scope: an upgrade from release 0.1.0" /postinst configure 0.1.0
    await "$scope: starts the unit afresh" is_heard "$pid"
}

try_mistake() {
    local pid good
    pid=$(main_pid) good=$(cat "$conf")
    echo 'voicse = 64' >>"$conf"
    expect "$scope: foleyctl restart names a mistake" names_mistake restart
    expect "$scope: reload fails on it" eval '! unit reload'
    expect "$scope: the same daemon plays on" eval '[ "$(main_pid)" = "$pid" ] && is_heard 0'
    # The spare read the file before it had the mistake, and would play on.
    unit kill --signal KILL
    await "$scope: after a crash, clients are told the mistake" names_mistake status
    expect "$scope: a game that keeps connecting makes no loop" is_not_started_again
    echo "$good" >"$conf"
    await "$scope: mending the file brings the sound back" is_heard 0
}

try_mistake_with_no_client() {
    local good
    good=$(cat "$conf")
    echo 'voicse = 64' >>"$conf"
    expect "$scope: with no client, a start fails on a mistake" eval '! unit restart'
    expect "$scope: and is not tried again" eval 'is_not_started_again && unit is-failed'
    echo "$good" >"$conf"
    expect "$scope: once it is mended, the next client starts it" "${as[@]}" foleyctl status
}

spare_pid() {
    local thread
    thread=$(grep -lx foley-vigil /proc/[0-9]*/task/*/comm 2>/dev/null) && thread=${thread#/proc/} && echo "${thread%%/*}"
}

try_spare() {
    local id spare
    id=$(unit show -P InvocationID)
    for round in {1..3}; do
        await "$scope: there is a spare" spare_pid
        sleep 2
        spare=$(spare_pid)
        kill -KILL "$(main_pid)"
        await "$scope: spare $round takes over" eval "[ \"\$(main_pid)\" = $spare ] && is_heard 0"
    done
    expect "$scope: systemd has started nothing" eval 'is_not_started_again && [ "$id" = "$(unit show -P InvocationID)" ]'
}

try_scope() {
    "${as[@]}" systemctl "$scope" start foley.socket
    "${as[@]}" foleyctl play --loop /tmp/tone.wav 2>/dev/null &
    local player=$! pid
    await "$scope: the first client starts it" is_heard 0
    expect "$scope: its decoder was confined" eval '"${as[@]}" foleyctl status | grep -q "^sandbox  on"'
    "${as[@]}" systemctl "$scope" show -P ActiveState foley.service | grep -qx active || exit 1
    pid=$(main_pid)
    "${as[@]}" systemctl "$scope" restart foley.service
    await "$scope: restart" is_heard "$pid"
    try_spare
    for round in {1..7}; do
        pid=$(main_pid)
        kill -KILL "$pid"
        await "$scope: kill $round" is_heard "$pid"
    done
    pid=$(main_pid)
    kill -STOP "$pid"
    await "$scope: hang" is_heard "$pid"
    try_handovers
    try_mistake
    await "$scope: the client has lived through it all" kill "$player"
    wait "$player"
    try_mistake_with_no_client
}

# A second of a square wave: 8-bit, 8 kHz.
printf 'RIFF\x64\x1f\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0data\x40\x1f\0\0' >/tmp/tone.wav
printf '\xc0\xc0\xc0\xc0\x40\x40\x40\x40%.0s' {1..1000} >>/tmp/tone.wav
systemd-sysusers
# At the tone's own rate, mixing is cheap enough for an emulated processor on a busy machine.
printf 'output = null\nrate = 8000\nvoices = 77\n' >/etc/foley/foley.conf
scope=--system as=(env) conf=/etc/foley/foley.conf
try_scope
await "it reads /etc/foley" eval 'foleyctl status | grep -q "of 77 voices"'
await "it saves its settings" eval 'foleyctl volume 90% && grep -q volume /var/lib/foley/state'
player=(setpriv --reuid=player --regid=player)
await "a member of the group may connect" "${player[@]}" --groups=foley foleyctl status
await "others may not" eval '! "${player[@]}" --clear-groups foleyctl status'
systemctl stop foley.socket foley.service

mkdir -p /home/player/.config/foley
printf 'output = null\nrate = 8000\n' >/home/player/.config/foley/foley.conf
chown -R player /home/player
systemctl start player.service
conf=/home/player/.config/foley/foley.conf
scope=--user as=("${player[@]}" --clear-groups env XDG_RUNTIME_DIR=/run/user/1000)
try_scope

"${as[@]}" systemctl --user stop foley.socket foley.service
"${as[@]}" XDG_CONFIG_HOME=/home/player/.config foleyd 2>/dev/null &
by_hand=$!
await "a daemon that is started by hand runs" answers "$by_hand"
expect "an upgrade of the package reloads that one too" /postinst configure 0.2.0
expect "another process answers after it" eval 'answers "[0-9]*" && ! answers "$by_hand"'
expect "its first process still ends it" eval 'kill "$by_hand" && wait "$by_hand" && ! answers "[0-9]*"'
echo "all checks passed"
sleep 1
