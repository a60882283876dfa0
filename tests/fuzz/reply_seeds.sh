#!/usr/bin/env bash
# Makes the seeds and the dictionary for replies_fuzz.c, whose opening comment describes its input.
# Usage: reply_seeds.sh FOLDER
set -euo pipefail
mkdir -p "$1"
# These say where the low byte of each field of a reply is, and then name the four other kinds of edit.
places=(0 4 8 12 16 20 24 56 64 72 80 88 96 97 98 99)
# One edit is made to the short clip, to the long clip's open and its piece, and to the stream's open and its piece.
for answer in 0 1 2 4 5; do
    for place in "${places[@]}"; do
        { head -c "$answer" /dev/zero && printf '%b' "\\x01\\x$(printf %02x "$place")\\x02"; } >"$1/$answer-$place"
    done
done
# The long clip is made so long that the stand-in runs out of answers. It then dies after each one.
printf '\x00\x01\x3a\xdc' >"$1/dies-after-each-open"
printf '"\\x01\\x%02x"\n' "${places[@]}" >"$1.dict"
