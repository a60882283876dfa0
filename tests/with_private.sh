#!/usr/bin/env bash
# Runs a command so that it finds the libraries, modules and data that unpack_private.sh has unpacked, which keeps a
# copy of this script as build/private/bin/with-private. Usage: with-private COMMAND...
root=$(realpath "${0%/*}/../root")
shopt -s nullglob

# point VARIABLE FOLDER...: puts those of the folders that exist before the variable's value.
point() {
    local variable=$1 folder
    for folder in "${@:2}"; do
        [ ! -d "$folder" ] || export "$variable=$folder${!variable:+:${!variable}}"
    done
}

pulse_modules=("$root"/usr/lib/pulse-*/modules "$root"/usr/lib/*/pulseaudio/modules)
point LD_LIBRARY_PATH "$root"/usr/lib "$root"{,/usr}/lib/*-linux-*{,/pulseaudio,/systemd,/blas,/lapack} \
    "${pulse_modules[@]}"
point PULSE_DLPATH "${pulse_modules[@]}"
point PIPEWIRE_CONFIG_DIR "$root"/usr/share/pipewire
point PIPEWIRE_MODULE_DIR "$root"/usr/lib/*/pipewire-0.3
point SPA_PLUGIN_DIR "$root"/usr/lib/*/spa-0.2
point WIREPLUMBER_MODULE_DIR "$root"/usr/lib/*/wireplumber-0.?
point WIREPLUMBER_DATA_DIR "$root"/usr/share/wireplumber
point JACK_DRIVER_DIR "$root"/usr/lib/*/jack
point SC_PLUGIN_PATH "$root"/usr/lib/SuperCollider/plugins
exec "$@"
