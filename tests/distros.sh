#!/usr/bin/env bash
# Runs the README's two commands as an ordinary user with sudo, in fresh chroots of Debian that have a desktop's
# sound server. It fails if a command does, if a package was removed, or if a service or sound setting was added.
#
#   distros.sh [NAME...]              checks those chroots, or all four; a name is RELEASE-DESKTOP, as in 13-pipewire
#   distros.sh --in NAME COMMAND...   copies this tree into a chroot and runs a command there, keeping the last build
#
# The desktop is pipewire, pulseaudio, or bare for no sound server. The chroots belong to root, so they are kept
# outside the tree, in $FOLEY_DISTROS, with the bootstraps and the downloaded packages. That folder may be deleted at
# any time, because whatever is mounted in it is mounted in a private namespace.
set -euo pipefail
cache=${FOLEY_DISTROS:-/var/cache/foley-distros}
[ "$(id -u)" -eq 0 ] || exec sudo env FOLEY_DISTROS="$cache" "$0" "$@"
cd "$(dirname "$0")/.."
declare -A codenames=([12]=bookworm [13]=trixie)
declare -A desktops=([pipewire]=pipewire-audio [pulseaudio]=pulseaudio [bare]="")

# as_root NAME COMMAND...: the chroot has no sound card, and whatever it starts ends with the command.
as_root() {
    # shellcheck disable=SC2016
    unshare --mount --pid --ipc --fork --kill-child bash -ec '
        root=$1 downloads=$2; shift 2
        mount --bind "$root" "$root"
        mount -t proc proc "$root/proc"
        mount -t tmpfs tmpfs "$root/dev/shm"
        mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
        mount --bind "$downloads" "$root/var/cache/apt/archives"
        chroot "$root" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "$@"
        exit' - "$cache/$1" "$cache/$1.downloads" "${@:2}" 9>&-
}

as_player() {
    as_root "$1" runuser -u player -- env -C /home/player/foley MAKEFLAGS="-j$(nproc) WERROR=1" "${@:2}"
}

bootstrap() {
    local release=$1 mirror
    [ ! -d "$cache/$release" ] || return 0
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [ -n "$mirror" ] || { echo "apt knows no Debian mirror. Add one to its sources, and run apt-get update." >&2; exit 1; }
    rm -rf "$cache/$release.new"
    unshare --mount debootstrap --variant=minbase --include=make,sudo "${codenames[$release]}" "$cache/$release.new" "$mirror"
    mv "$cache/$release.new" "$cache/$release"
}

make_desktop() {
    local name=$1 root=$cache/$1
    bootstrap "${name%-*}"
    rm -rf "$root"
    cp -a "$cache/${name%-*}" "$root"
    mkdir -p "$root.downloads" "$root/run/systemd" # a desktop that has booted has the second
    cp /etc/resolv.conf /etc/hosts "$root/etc"
    apt-config dump Acquire | grep -iE '::Proxy|^Acquire::Check-' >"$root/etc/apt/apt.conf.d/50host" || true
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/quick"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    echo 'player ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/player"
    as_root "$name" sh -ec "useradd --create-home player; apt-get update -qq
        apt-get install -y -qq --no-install-recommends ${desktops[${name#*-}]}
        touch /ready"
}

copy_tree() {
    tar -c --exclude=./build --exclude=./.git . | as_root "$1" runuser -u player -- sh -ec \
        'mkdir -p ~/foley; cd ~/foley; find . -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +; tar -x'
}

packages() {
    as_root "$1" dpkg-query -W -f "\${db:Status-Status} \${Package}\n" | sed -n 's/^installed //p' | sort
}

# Lists every service and every sound server, and the settings that route sound or start a server.
sound_setup() {
    (cd "$cache/$1"; find etc/{systemd,init.d,xdg/autostart,alsa,pipewire,wireplumber} usr/lib/systemd/{system,user} \
        etc/pulse/{client.conf.d,*.pa} usr/share/{alsa/alsa.conf.d,dbus-1/*services} \
        usr/bin/{pulseaudio,pipewire*,wireplumber,jackd,scsynth,sndiod} ! -type d 2>/dev/null || true) | sort
}

# watched NAME COMMAND...: runs the command as the user, and fails also if it has changed the desktop.
watched() {
    local name=$1 status=0 packages_before setup_before removed changed
    packages_before=$(packages "$name") setup_before=$(sound_setup "$name")
    echo "== $name: ${*:2}"
    as_player "$@" || status=$?
    removed=$(comm -23 <(echo "$packages_before") <(packages "$name"))
    changed=$(comm -3 <(echo "$setup_before") <(sound_setup "$name"))
    [ -z "$removed" ] || printf 'These packages were removed:\n%s\n' "$removed"
    [ -z "$changed" ] || printf 'These services or sound settings were added or removed:\n%s\n' "$changed"
    [ -z "$removed$changed" ] || return 1
    echo "== $name: no package was removed, and no service or sound setting was added"
    return $status
}

check() {
    make_desktop "$1"
    copy_tree "$1"
    watched "$1" make setup demo
    watched "$1" make setup test
}

require_name() {
    [[ $1 =~ ^1[23]-(pipewire|pulseaudio|bare)$ ]] ||
        { echo "$1 is not a chroot. Name 12 or 13 and pipewire, pulseaudio or bare, as in 13-pipewire." >&2; exit 2; }
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock --nonblock 9 || { echo "Another run is using $cache. This one waits for it."; flock 9; }

if [ "${1:-}" = --in ]; then
    require_name "${2:-}"
    [ -e "$cache/$2/ready" ] || make_desktop "$2"
    copy_tree "$2"
    watched "${@:2}"
    exit
fi

[ $# -gt 0 ] || set -- {12,13}-{pipewire,pulseaudio}
for name; do require_name "$name"; done
failed=0
for name; do
    echo "      $name is running; its log is $cache/$name.log"
    # As a job, the check stops at its first error, which bash would ignore in the condition of an "if".
    check "$name" >"$cache/$name.log" 2>&1 &
    if wait $!; then
        grep -E '^== |^[0-9]+ passed|skipped: ' "$cache/$name.log"
        echo "ok    $name"
    else
        tail -n 60 "$cache/$name.log"
        echo "FAIL  $name"
        failed=1
    fi
done
exit $failed
