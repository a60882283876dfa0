#!/usr/bin/env bash
# Prints, a fact on each line, what a program may rely on: messages and their fields, exported functions and their
# prototypes, constants, struct layouts on 64-bit Linux, and flags. Usage: describe_release.sh BUILD_FOLDER
# It fails if a struct ends in padding, where a later field would find the uninitialised bytes of an older game.
set -euo pipefail
export LC_ALL=C
header=client-lib/include/foley.h
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$1/reference" --facts
nm -D --defined-only "$1/libfoley.so" | awk '$2 == "T" { print "symbol", $3 }'
"$1/foleyd" --help | sed -n 's/^  \(--[a-z-]*\) .*/flag \1/p'

# One declaration a line, with no comments.
cc -E -P "$header" | tr -s ' \n' ' ' | sed 's/\([;{]\) /\1\n/g' >"$work/declarations"
grep -E '\bfoley_[a-z_]+\(' "$work/declarations" | sed 's/^/prototype /'
{
    printf '#include "%s"\n#include <stdio.h>\nint main(void) {\n' "$PWD/$header"
    grep -oE '\bFOLEY_[A-Z0-9_]+' "$work/declarations" | sort -u | sed 's/.*/printf("constant & %d\\n", &);/'
    awk '/typedef struct foley_[a-z0-9_]+ \{/ { type = $(NF - 1); next }
         /^\}/ && type { printf "_Static_assert(offsetof(%s, %s) + sizeof ((%s *)0)->%s == sizeof(%s), \"%s\");\n",
                                type, name, type, name, type, type " ends in padding; add uint32_t reserved" }
         /^\}/ { type = "" }
         type { line = $0; if (sub(/.*\(\*/, "", line)) sub(/\).*/, "", line)
                count = split(line, parts, ",")
                for (i = 1; i <= count; i++) {
                    name = parts[i]; sub(/[[;].*/, "", name); sub(/.*[ *]/, "", name)
                    printf "printf(\"layout %s.%s %%zu %%zu\\n\", offsetof(%s, %s), sizeof ((%s *)0)->%s);\n",
                           type, name, type, name, type, name } }' "$work/declarations"
    printf '%s\n' 'printf("layout foley_emitter %zu\n", sizeof(foley_emitter)); }'
} | cc -x c - -o "$work/layouts"
"$work/layouts" | grep -v '\.reserved '
