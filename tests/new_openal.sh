#!/usr/bin/env bash
# Runs a command against conda-forge's OpenAL Soft 1.25 instead of the system's.
set -eu
if ! command -v micromamba >/dev/null; then
    echo "micromamba is not installed, so OpenAL Soft 1.25 is not tested"
    exit 0
fi
folder=$PWD/build/new-openal
if [ ! -d "$folder/only" ]; then
    micromamba create --quiet --yes --prefix "$folder/all" --override-channels --channel conda-forge openal-soft=1.25
    # The libpulse beside them does not load with the system's libraries.
    mkdir "$folder/only"
    cp -L "$folder"/all/lib/{libopenal.so.1,libstdc++.so.6,libgcc_s.so.1} "$folder/only"
fi
echo "With OpenAL Soft 1.25:"
LD_LIBRARY_PATH=$folder/only exec "$@"
