#!/bin/sh
# ssh's ProxyCommand for a host behind hops. Every connection to it shares one login to each hop.
# Usage: jump.sh <[address]:port> <socket name> <hop> [<socket name> <hop>]...
set -u

config=$(dirname "$0")/ssh_config
# Not in the project or under TMPDIR: a socket's path may have only 90 bytes.
sockets=/tmp/hoplab-$(id -u)
PATIENCE_TENTHS=600

fail() {
  echo "hoplab: $1" >&2
  exit 255
}

is_open() {
  [ -S "$socket" ] && ssh -F /dev/null -S "$socket" -O check hop 2>/dev/null
}

# A link that names its owner, as macOS has no flock command. That of an owner who is dead or stuck is taken away.
take_lock() {
  waited=0
  until ln -s $$ "$socket.lock" 2>/dev/null; do
    waited=$((waited + 1))
    [ $waited -le $((2 * PATIENCE_TENTHS)) ] || fail "cannot take the lock $socket.lock"
    owner=$(readlink "$socket.lock") || continue
    if [ $waited -eq $PATIENCE_TENTHS ] || ! kill -0 "$owner" 2>/dev/null; then drop_lock_of "$owner"; fi
    sleep 0.1
  done
}

drop_lock_of() {
  [ "$(readlink "$socket.lock")" != "$1" ] || rm -f "$socket.lock"
}

log_in() {
  rm -f "$socket" "$socket.failed" "$socket.log"
  # Out of this process group, or Ctrl-C on the command that opened the chain would cut all who share it.
  apart=$(command -v setsid >/dev/null && echo setsid || echo "perl -e 'setpgrp; exec @ARGV' --")
  # Should the hop before be gone, "false" keeps ssh from trying a way of its own.
  way=${before:+"$apart ssh -F /dev/null -S $before -o ProxyCommand=false -W '[%h]:%p' hop"}
  if [ -z "$before" ]; then
    # Session Manager's, if any. With ControlPersist, ssh would throw its errors away.
    own=$(ssh -F "$config" -G -T -- "$hop" | sed -n 's/^proxycommand //p')
    way=${own:+"$apart $own 2>>$socket.log"}
  fi
  ssh -F "$config" -fNM -S "$socket" -o ControlPersist=60 -o BatchMode=yes -o "ProxyCommand=${way:-none}" \
    -- "$hop" </dev/null >/dev/null 2>>"$socket.log" && rm -f "$socket.log" && return
  mv "$socket.log" "$socket.failed"
  return 1
}

open_hop() {
  is_open && return
  take_lock
  # Those who waited for a login that failed do not repeat it: sshd would lock them all out.
  is_open || { { [ $waited -eq 0 ] || [ ! -e "$socket.failed" ]; } && log_in; } ||
    fail "cannot log in to $hop: $(cat "$socket.failed")"
  drop_lock_of $$
}

mkdir -m 700 "$sockets" 2>/dev/null
[ ! -L "$sockets" ] && [ -O "$sockets" ] && chmod 700 "$sockets" ||
  fail "$sockets is not a folder of your own. Have it removed."

target=$1
shift
socket=$sockets/$(printf '%s\n' "$@" | tail -n 2 | head -n 1)
if ! is_open; then
  trap 'drop_lock_of $$' EXIT
  trap 'exit 255' HUP INT TERM
  before=
  while [ $# -gt 0 ]; do
    socket=$sockets/$1 hop=$2
    open_hop
    before=$socket
    shift 2
  done
fi
exec ssh -F /dev/null -S "$socket" -o ProxyCommand=false -W "$target" hop
