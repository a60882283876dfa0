#!/usr/bin/env bash
# Boots this machine's systemd in a QEMU guest with no network, with the shipped units, and runs
# guest_checks.sh there. The kernel is Debian's cloud kernel, or the one that $KERNEL names.
# Usage: guest.sh BUILD_FOLDER
set -euo pipefail
work=$(realpath "$1")/guest here=$(dirname "$(realpath "$0")")
root=$work/root
command -v qemu-system-x86_64 cpio >/dev/null || { echo 'run "make setup-systemd" first' >&2; exit 1; }
rm -rf "$root"
mkdir -p "$root"/{usr/{bin,sbin,lib,lib64},etc/{systemd/system,foley,pam.d},proc,sys,dev,run,tmp,var/lib,home}
for folder in bin sbin lib lib64; do ln -s usr/$folder "$root/$folder"; done

if [ -z "${KERNEL:-}" ] && [ ! -d "$work/kernel" ]; then
    package=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
    (cd "$work" && apt-get download -qq "$package" && dpkg-deb -x "$package"_*.deb kernel)
fi

make -s install DESTDIR="$root" PREFIX=/usr >/dev/null
programs=(/lib/systemd/systemd{,-shutdown,-journald} /bin/{bash,systemctl,systemd-sysusers,journalctl,mount}
    /bin/{sleep,grep,env,head,cat,mkdir,chown,sh,stat,timeout} /usr/bin/setpriv)
[ ! -e /lib/systemd/systemd-executor ] || programs+=(/lib/systemd/systemd-executor)
libraries=$(ldd "${programs[@]}" "$root"/usr/bin/foley* | grep -o '\s/[^ ]*' | sort -u)
for file in "${programs[@]}" $libraries; do install -D "$file" "$root$file"; done
cp -r /lib/systemd/system/systemd-journald{.service,.socket,-dev-log.socket} "$root/lib/systemd/system"
cp /usr/lib/systemd/user/*.{target,slice} "$root/usr/lib/systemd/user"
cp /etc/os-release "$root/etc"
install "$here/guest_checks.sh" "$root/checks"
install "$here/../../systemd/deb/postinst" "$root/postinst"
printf 'root:x:0:0::/:/bin/bash\nplayer:x:1000:1000::/home/player:/bin/bash\n' >"$root/etc/passwd"
printf 'root:x:0:\naudio:x:29:\nplayer:x:1000:\n' >"$root/etc/group"
echo 0123456789abcdef0123456789abcdef >"$root/etc/machine-id"
for target in sysinit basic sockets multi-user; do printf '[Unit]\nDefaultDependencies=no\n' >"$root/lib/systemd/system/$target.target"; done
cat >"$root/etc/systemd/system/checks.service" <<'UNIT'
[Unit]
DefaultDependencies=no
Wants=systemd-journald.service
After=systemd-journald.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
ExecStart=/checks
StandardOutput=tty
UNIT
cat >"$root/etc/systemd/system/player.service" <<'UNIT'
[Service]
User=player
Type=notify
Delegate=yes
RuntimeDirectory=user/1000
Environment=XDG_RUNTIME_DIR=/run/user/1000
ExecStart=/lib/systemd/systemd --user
UNIT

(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"
timeout 1200 qemu-system-x86_64 -m 1G -smp 2 -nographic -no-reboot -nic none -initrd "$work/initramfs" \
    -kernel "${KERNEL:-$(echo "$work"/kernel/boot/vmlinuz-*)}" \
    -append 'console=ttyS0 quiet panic=-1 rdinit=/lib/systemd/systemd systemd.unit=checks.service' \
    </dev/null >"$work/console.log" || true
grep -a '^ok  ' "$work/console.log" || true
grep -aq '^all checks passed' "$work/console.log" || { tail -40 "$work/console.log"; exit 1; }
