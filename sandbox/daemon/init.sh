#!/bin/sh
# Process 1 of the sandbox's PID, mount and network namespaces: when it ends, the kernel ends every process
# in them and drops every mount and device. It starts in the state folder.
# Usage: init.sh <cgroup> <daemon command...>
set -eu
state=$PWD
cgroup=$1
shift

# /proc is still the machine's, so this records the id that `down` needs.
read -r stat </proc/self/stat
echo "$stat" >init.stat
mkdir -p "$cgroup/services"
echo $$ >"$cgroup/services/cgroup.procs"

mount -t proc proc /proc
# Guests' disks, keys and etcd live in a private /run, where only the state folder is the machine's.
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p "$state"
mount --no-canonicalize --bind . "$state"
# On a hybrid host, show nspawn cgroup v2 alone: Debian 13's systemd wants no other.
if [ -d /sys/fs/cgroup/unified ]; then
  mount --bind /sys/fs/cgroup/unified /sys/fs/cgroup
fi

# The shell stays, to reap orphans.
"$@" &
wait $!
