# shellcheck shell=bash
# What hoplab calls on the installer's host. Each function is safe to call again after a lost connection.

unit=hoplab-openshift
programs=/opt/hoplab/openshift
# On disk: the log, the metadata, the cluster's logins, a failed bootstrap's logs, and how far the run got. Never an AWS key.
state=/var/lib/hoplab/openshift
# In memory: what a run is given, until it takes it.
input=/run/hoplab-openshift

is_running() {
  case $(systemctl is-active $unit) in active | activating | deactivating) ;; *) return 1 ;; esac
}

# Prints one line: the action, running or ended, the stage, and the exit code.
run_status() {
  local life=ended stage=preparing
  if is_running; then life=running; fi
  if [ -f $state/prepared ]; then stage=prepared; fi
  if [ -f $state/approved ]; then stage=approved; fi
  echo "$(cat $state/action 2>/dev/null || echo none) $life $stage $(cat $state/code 2>/dev/null || echo none)"
}

log_length() {
  if [ -f $state/log ]; then wc -l <$state/log; else echo 0; fi
}

# run_news SEEN: waits a while for news, then prints the status, and the log after its first SEEN lines.
run_news() {
  local status deadline=$((SECONDS + 20))
  while status=$(run_status); do
    case $status in *' ended '* | *' prepared '*) break ;; esac
    if [ "$(log_length)" -gt "$1" ] || [ $SECONDS -ge $deadline ]; then break; fi
    sleep 0.5
  done
  echo "$status"
  if [ -f $state/log ]; then tail -n "+$(($1 + 1))" $state/log; fi
}

# start_run ACTION ID SCRIPT_BASE64 [NAME BASE64]...
start_run() {
  local action=$1 id=$2 script=$3
  shift 3
  exec 9>$input.lock
  flock -w 60 9
  if [ "$(cat $state/id 2>/dev/null)" = "$id" ]; then return; fi
  if is_running || { [ "$action" = install ] && [ -f $state/approved ]; }; then
    echo 'Another run has started meanwhile. Run this again to attach to it.' >&2
    return 1
  fi
  if [ "$(stat -f -c %T /run)" != tmpfs ]; then
    echo '/run is not in memory on this image, so it cannot hold credentials.' >&2
    return 1
  fi
  put $programs/run.sh 644 root:root "$script"
  install -d -m 700 $state
  rm -rf $input $state/{id,log,code}
  # A wait goes on with the install before it.
  if [ "$action" != wait ]; then rm -f $state/{debug.log,log-bundle.tar.gz,prepared,approved}; fi
  echo "$action" >$state/action

  trap 'rm -rf $input' EXIT
  mkdir -m 700 $input
  while [ $# -gt 0 ]; do
    put "$input/$1" 600 root:root "$2"
    shift 2
  done
  # The time limit is for `destroy cluster`, which never gives up.
  systemd-run --quiet --collect --unit $unit --service-type exec \
    -p RuntimeMaxSec=4h -p MemorySwapMax=0 -p LimitCORE=0 -p "ExecStopPost=/bin/rm -rf $input" \
    unshare --mount bash $programs/run.sh "$action" $programs $state $input 9>&-
  trap - EXIT
  echo "$id" >$state/id
}

# approve_run INFRA_ID: says that the metadata of this very cluster is safe elsewhere.
approve_run() {
  grep -qF "\"$1\"" $state/metadata.json
  touch $state/approved
}

kept_file() {
  if [ -f "$state/$1" ]; then cat "$state/$1"; fi
}

# bundle_piece INDEX: prints 4 MiB of the log bundle in base64, and nothing after its end.
bundle_piece() {
  if [ -f $state/log-bundle.tar.gz ]; then
    dd if=$state/log-bundle.tar.gz bs=4M skip="$1" count=1 status=none | base64
  fi
}

forget_run() {
  is_running || rm -rf $state
}

program_hash() {
  if [ -f "$programs/$1" ]; then sha256sum <"$programs/$1" | cut -d ' ' -f 1; fi
}

begin_program() {
  mkdir -p $programs
  : >"$programs/$1.part"
}

# finish_program NAME HASH
finish_program() {
  if [ "$(program_hash "$1")" = "$2" ]; then return; fi
  if [ "$(program_hash "$1.part")" != "$2" ]; then
    rm -f "$programs/$1.part"
    echo 'The copy differs from the file. Run this again.' >&2
    return 1
  fi
  chmod 755 "$programs/$1.part"
  mv -f "$programs/$1.part" "$programs/$1"
}

run_program() {
  timeout 120 "$programs/$1" "${@:2}"
}
