#!/usr/bin/env bash
# Unpacks Debian packages into build/private/root, with the dependencies that this system lacks. It needs no
# privilege and runs none of their scripts. build/private/bin, which the tests put first on their PATH, gets a launcher
# for each program of those packages. Usage: unpack_private.sh PACKAGE...
set -euo pipefail
private=$PWD/build/private
rm -rf "$private/downloads"
mkdir -p "$private"/{downloads,root,bin,unpacked}
cd "$private/downloads"

lacking=$(LC_ALL=C apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
# As root, apt would download as a user of its own, who may not be allowed into this folder.
printf '%s\n' "$@" "$lacking" | sort -u | xargs apt-get download -qq -o APT::Sandbox::User=root
for archive in *.deb; do
    dpkg-deb --extract "$archive" ../root
done

install "$OLDPWD/tests/with_private.sh" ../bin/with-private
for package; do
    for program in $(dpkg-deb --fsys-tarfile "$package"_*.deb | tar -t | grep -E '^\./(usr/)?bin/.'); do
        # shellcheck disable=SC2016
        printf '#!/bin/sh\nexec "${0%%/*}/with-private" "${0%%/*}/../root/%s" "$@"\n' "$program" |
            install /dev/stdin "../bin/${program##*/}"
    done
    touch "../unpacked/$package"
done
rm -r "$private/downloads"
