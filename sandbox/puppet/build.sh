#!/bin/sh
# Fills <dir>/layer with what `prepare` makes of the Puppet root. It runs in namespaces of its own.
# Usage: build.sh <dir> <Puppet root> <PuppetDB's address>
set -eu
here=$(dirname "$0")
root=$1/mount/root
umask 022
hostname localhost
ip link set lo up
# PuppetDB listens even while it only makes its tables.
ip address add "$3/32" dev lo

sh "$here/mount.sh" "$1/mount" "$2" "$1/layer"
# Copied, not layered, so that the checkout's owner and modes do not matter.
cp -R --no-preserve=all "$here/files/." "$root"
chmod +x "$root"/usr/local/bin/*
chroot "$root" prepare
umount --lazy "$root"
cp -a "$1/mount/upper/." "$1/layer"
