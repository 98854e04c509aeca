#!/bin/sh
# Runs containerd or the kubelet so that what they write outside the node's folder never reaches the machine.
# Usage, in a mount namespace of its own: confine.sh <scratch folder> <command...>
set -eu
mkdir -p "$1/upper" "$1/work"
# Both have paths under /var that no setting moves.
mount -t overlay -o "lowerdir=/var,upperdir=$1/upper,workdir=$1/work" overlay /var
# The kubelet sets these for the whole kernel unless it finds the values that it wants.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p "$1")
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done
shift
exec "$@"
