#!/bin/sh
# Mounts a throw-away copy of the Puppet root at <dir>/root. Changes go to <dir>/upper, in memory.
# Usage, in a private mount namespace: mount.sh <dir> <Puppet root> <layer over it>
set -eu
mkdir -p "$1"
mount -t tmpfs -o mode=755 tmpfs "$1"
cd "$1"
mkdir root upper work
# Named by links, the layers' paths need no escaping.
ln -s "$2" base
ln -s "$3" layer
mount -t overlay -o lowerdir=layer:base,upperdir=upper,workdir=work overlay root
mount -t proc proc root/proc
mount --rbind /dev root/dev
