#!/bin/sh
# What `in-job-image` runs: a command in a throw-away copy of the full job image, in this process's place.
# Usage, in a private mount namespace: enter.sh <folder of the layers> <command...>
set -eu

mount_root() (
  PATH=/usr/sbin:/usr/bin:/sbin:/bin
  here=$PWD
  checkout=$(cd "$(dirname "$0")/../../.." && pwd)
  mount -t tmpfs -o mode=755 tmpfs "$1/mount"
  cd "$1/mount"
  mkdir root upper work
  mount -t overlay -o lowerdir=../extras:../root,upperdir=upper,workdir=work overlay root
  cp /etc/resolv.conf /etc/hosts root/etc/
  # The sandbox's folder holds the CA and the kubeconfig that the variables of `exec` name.
  for dir in /proc /dev /tmp "${HOPLAB_SANDBOX_DIR:-/run/hoplab-sandbox}" "$checkout" "$here"; do
    if [ -d "$dir" ] && [ "$dir" != / ]; then
      mkdir -p "root$dir"
      mount --rbind "$dir" "root$dir"
    fi
  done
)

mount_root "$1"
root=$1/mount/root
shift
exec /usr/bin/unshare --root="$root" --wd="$PWD" -- "$@"
