#!/usr/bin/env bash
# Makes a Debian package of a built program, and prints its path.
# Usage: package.sh PROGRAM FOLDER. Earlier packages in FOLDER are replaced.
set -euo pipefail
umask 022

program=$(realpath -e "${1:?name the program}")
output=$(realpath -m "${2:?name the folder to write to}")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/berth
share=$root/usr/share

install -D --strip "$program" "$root/usr/bin/berth"
ln -s berth "$root/usr/bin/kubectl-berth"
/usr/bin/python3 packaging/completions.py "$program" "$share"
mkdir -p "$share/berth" "$share/doc/berth" "$root/DEBIAN" "$output"
cp -r --no-preserve=mode examples manifests templates "$share/berth"
cp -r --no-preserve=mode README.md CHANGELOG.md docs "$share/doc/berth"
install -m 644 LICENSE "$share/doc/berth/copyright"

# dpkg-shlibdeps insists on a source package's layout, though it needs nothing from it.
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/berth")
version=$("$program" --version)
cat >"$root/DEBIAN/control" <<CONTROL
Package: berth
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Berth authors
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: ca-certificates
Section: admin
Priority: optional
Description: places GPU and TPU jobs across Kubernetes clusters
 Berth's hub, agents, scheduler and command line, in one program.
 The Kubernetes manifests that install it are in /usr/share/berth.
CONTROL
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

rm -f "$output"/berth_*.deb
dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$output" >/dev/null
echo "$output"/berth_*.deb
