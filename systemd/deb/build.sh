#!/usr/bin/env bash
# Makes a Debian package of everything that "make install" installs. Usage: build.sh BUILD_FOLDER VERSION
set -euo pipefail
umask 022
build=$(realpath "$1") version=$2 here=$(dirname "$(realpath "$0")")
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
root=$build/deb/debian/foley
rm -rf "$build/deb"
make -s install DESTDIR="$root" PREFIX=/usr LIBDIR="$libdir" >/dev/null
binaries=("$root/usr/bin/foleyd" "$root$libdir"/{libfoley.so."$version",foley/foleyctl,foley/lib*.so*})
strip --strip-unneeded "${binaries[@]}"
gzip -9n "$root"/usr/share/man/*/*
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
install -D -m 644 LICENSE "$root/usr/share/doc/foley/copyright"
install -m 644 docs/*.md docs/*.svg "$root/usr/share/doc/foley"
install -D -m 755 -t "$root/DEBIAN" "$here/postinst" "$here/prerm"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"

cd "$build/deb"
touch debian/control
depends=$(dpkg-shlibdeps -O "${binaries[@]}" 2>/dev/null)
cat >"$root/DEBIAN/control" <<CONTROL
Package: foley
Version: $version
Architecture: $architecture
Maintainer: The Foley project
Section: sound
Priority: optional
Depends: ${depends#*=}
Description: sound daemon for games
 foleyd mixes 3D sound for several games at once, and can be restarted
 without their noticing. The package has the daemon, its systemd units,
 foleyctl, and the library with its header. "foleyctl run" plays unmodified
 OpenAL and ALSA programs through it.
CONTROL
dpkg-deb --root-owner-group --build "$root" "$build/foley_${version}_$architecture.deb"
