# shellcheck shell=bash
# One install, uninstall or wait for a late cluster, as a systemd unit with a mount namespace of its own.
# Usage: run.sh <install|wait|uninstall> <programs> <state> <input>
set -euo pipefail
umask 077
action=$1 programs=$2 state=$3 input=$4
work=$state/work
approval_seconds=600
exec 2>>"$state/log"

# The installer copies the AWS key into its state, its manifests and bootstrap.ign. So it works in a
# file system in memory that only this unit sees, and that the kernel drops however the unit ends.
mkdir -p "$work"
mount -t tmpfs -o mode=700,size=75% tmpfs "$work"
cp -r "$input/." "$work"
rm -rf "$input"
cd "$work"
mkdir -p cluster home tmp
# shellcheck disable=SC1091 # hoplab writes it.
source ./variables
export HOME=$work/home TMPDIR=$work/tmp PATH=$programs:$PATH

# In the shell itself, because another program would need the secrets as arguments.
redact() {
  local line secret login='://([^/@ ]+:[^/@ ]+)@'
  while IFS= read -r line || [ -n "$line" ]; do
    for secret in "$AWS_SECRET_ACCESS_KEY" "${AWS_SESSION_TOKEN-}"; do
      if [ -n "$secret" ]; then line=${line//"$secret"/(hidden)}; fi
    done
    while [[ $line =~ $login ]]; do line=${line//"${BASH_REMATCH[0]}"/://(hidden)@}; done
    if [[ $line == *'password: '* ]]; then line="${line%%password: *}password: (hidden)"; fi
    # A carriage return would count as a line for the reader, and not for `tail`.
    printf '%s\n' "${line//$'\r'/}"
  done
}

installer() {
  openshift-install "$@" --dir cluster 2>&1 </dev/null | redact >>"$state/log"
}

keep() {
  local file
  for file; do
    if [ -f "cluster/$file" ]; then cp "cluster/$file" "$state/kept" && mv "$state/kept" "$state/${file##*/}"; fi
  done
}

# It ends with the unit at the latest.
start_record_writer() {
  [ -f apps-record.sh ] || return 0
  bash apps-record.sh </dev/null > >(redact >>"$state/log") 2>&1 &
}

finish() {
  local code=$?
  set +e
  # The installer adds the router's CA to the kubeconfig at the very end.
  keep auth/kubeconfig
  for bundle in cluster/log-bundle-*.tar.gz; do
    if [ -f "$bundle" ]; then install -m 600 "$bundle" "$state/log-bundle.tar.gz"; fi
  done
  if [ -f cluster/.openshift_install.log ]; then redact <cluster/.openshift_install.log >>"$state/debug.log"; fi
  echo $code >"$state/code"
}
trap finish EXIT
trap 'exit 143' TERM

if [ "$action" = uninstall ]; then
  installer destroy cluster
  exit
fi

if [ "$action" = wait ]; then
  mkdir cluster/auth
  cp "$state/kubeconfig" "$state/kubeadmin-password" cluster/auth
  start_record_writer
  installer wait-for install-complete
  exit
fi

installer create manifests
if [ -d extra ]; then cp -r extra/. cluster; fi
# This settles the cluster's id, and makes nothing in AWS.
installer create ignition-configs
keep metadata.json auth/kubeconfig auth/kubeadmin-password
touch "$state/prepared"

deadline=$((SECONDS + approval_seconds))
until [ -f "$state/approved" ]; do
  if [ $SECONDS -ge $deadline ]; then
    echo 'Nobody fetched metadata.json, so nothing was made in AWS.' >&2
    exit 1
  fi
  sleep 0.2
done
start_record_writer
installer create cluster && exit || code=$?
# These two come after the bootstrap, when the cluster lives and its operators have yet to settle.
case $code in 6 | 7) ;; *) exit "$code" ;; esac
echo 'The cluster is up, but late. Waiting for it once more.' >&2
# From here on, however the run ends, the next one can go on waiting.
echo wait >"$state/action"
installer wait-for install-complete
