#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that building and testing need, and no others.
set -eu
packages=(
    build-essential pkg-config libopenal-dev libuv1-dev libmsgpack-dev libsndfile1-dev libvorbis-dev
    libinih-dev uthash-dev libsystemd-dev libjansson-dev libncurses-dev scdoc
    libcmocka-dev pulseaudio pulseaudio-utils pipewire pipewire-pulse wireplumber libasound2-plugins systemd
    git python3-msgpack tmux libgc-dev
    "$@"
)
if ! command -v dpkg-query >/dev/null; then
    echo "setup: this is not Debian or Ubuntu. Install the equivalents of: ${packages[*]}" >&2
    exit 1
fi
missing=()
for package in "${packages[@]}"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if [ ${#missing[@]} -eq 0 ]; then
    echo "setup: every package is already installed"
    exit 0
fi
echo "setup: installing ${missing[*]}"
root=()
[ "$(id -u)" -eq 0 ] || root=(sudo)
"${root[@]}" apt-get update -qq
"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}"
