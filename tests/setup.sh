#!/usr/bin/env bash
# Gets the Debian packages for some purposes: build, deb, test, checks, csharp, bench, games, systemd or distros.
#
# Compilers, libraries and tools are installed, and apt stops if it would have to remove a package. A package that
# brings a sound service or setting is never installed, nor is systemd: unpack_private.sh puts a copy under build/.
set -euo pipefail
packages=() private=()
for purpose; do
    case $purpose in
    build) packages+=(gcc libc6-dev pkg-config libopenal-dev libuv1-dev libmsgpack-dev libsndfile1-dev libvorbis-dev
        libogg-dev libopusfile-dev libflac-dev libmpg123-dev libsamplerate0-dev libpulse-dev libasound2-dev
        libseccomp-dev libpipewire-0.3-dev libinih-dev uthash-dev libsystemd-dev libjansson-dev libncurses-dev scdoc
        libebur128-dev) ;;
    deb) packages+=(dpkg-dev) ;;
    test)
        packages+=(g++ libcmocka-dev libgc-dev pulseaudio-utils git python3-msgpack tmux
            lame twolame sox libsox-fmt-mp3 vorbis-tools opus-tools flac)
        private+=(pulseaudio pipewire alsa aplay systemd dbus rtkit) ;;
    checks)
        packages+=(clang clang-format clang-tidy libclang-rt-dev shellcheck flake8 mypy mono-mcs)
        private+=(ffmpeg) ;;
    csharp) packages+=(mono-mcs libmono-system-numerics4.0-cil python3 vorbis-tools) ;;
    bench)
        packages+=(python3)
        private+=(supercollider) ;;
    games)
        packages+=(xvfb libgl1-mesa-dri openarena supertux love chocolate-doom freedoom python3-numpy vorbis-tools)
        private+=(aplay) ;;
    systemd) packages+=(qemu-system-x86 cpio) ;;
    distros) packages+=(debootstrap debian-archive-keyring) ;;
    *) echo "setup: \"$purpose\" is not a purpose; the top of $0 lists them" >&2; exit 2 ;;
    esac
done
if ! command -v dpkg-query >/dev/null; then
    echo "setup: this system has no dpkg. Install the equivalents of: ${packages[*]} ${private[*]}" >&2
    exit 1
fi

# "make -j setup-bench setup-checks" runs this script twice at once, and apt-get update does not wait for its lock.
exec 9<"$0"
flock 9

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep 'ok installed' >/dev/null
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Each server is unpacked whole, even if a part of it is installed, so that its parts are of one version.
declare -A parts=(
    [pulseaudio]="pulseaudio"
    [pipewire]="pipewire-bin pipewire-pulse libpipewire-0.3-modules libspa-0.2-modules wireplumber"
    [alsa]="libasound2-plugins"
    [aplay]="alsa-utils" # Installing it would add a service that restores the mixer's settings.
    [systemd]="systemd"
    [dbus]="dbus-daemon"
    [rtkit]="rtkit"
    [ffmpeg]="ffmpeg" # Installing it would add JACK's library, which OpenAL would then try to use.
    [supercollider]="supercollider-server jackd2"
)
# From Debian 13 on, JACK's recorder is in a package of its own.
[[ ${private[*]} != *supercollider* ]] || parts[supercollider]+=" $(apt-cache pkgnames jack-example-tools)"
to_install=() to_unpack=()
for package in "${packages[@]}"; do
    is_installed "$package" || to_install+=("$package")
done
for server in "${private[@]}"; do
    read -ra whole <<<"${parts[$server]}"
    for package in "${whole[@]}"; do
        is_installed "$package" || [ -e "build/private/unpacked/$package" ] || { to_unpack+=("${whole[@]}"); break; }
    done
done

if [ ${#to_install[@]} -eq 0 ] && [ ${#to_unpack[@]} -eq 0 ]; then
    echo "setup: every package is already here"
    exit 0
fi
as_root apt-get update -qq
if [ ${#to_install[@]} -gt 0 ]; then
    echo "setup: installing ${to_install[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends \
        -o DPkg::Lock::Timeout=120 "${to_install[@]}"
fi
if [ ${#to_unpack[@]} -gt 0 ]; then
    echo "setup: unpacking into build/private, without installing: ${to_unpack[*]}"
    "$(dirname "$0")/unpack_private.sh" "${to_unpack[@]}"
fi
