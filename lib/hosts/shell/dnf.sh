# shellcheck shell=bash
# What functions.sh needs on a host with dnf. Each function is safe to run again.

# Like apt, dnf gets a second try, and leaves out what is only recommended. --quiet would hide why a download failed.
dnf_install() {
  local dnf=(dnf --assumeyes --setopt=install_weak_deps=False install "$@")
  "${dnf[@]}" --quiet 2>/dev/null || { sleep 1 && "${dnf[@]}"; }
}

dnf_query() {
  local dnf=(dnf --assumeyes --quiet repoquery "$@")
  "${dnf[@]}" 2>/dev/null || { sleep 1 && "${dnf[@]}"; }
}

# dnf_newest NAME VERSION: prints the newest package that VERSION starts, or nothing.
dnf_newest() {
  dnf_query --latest-limit 1 "$1-$2" "$1-$2.*" | sed -n 1p
}

# image_supplies NAME [VERSION]: whether it is installed, or one of the image's rpm repositories has it.
image_supplies() {
  if [ $# = 1 ]; then
    is_installed "$1" || [ -n "$(dnf_query "$1")" ]
  else
    has_rpm_version "$@" || [ -n "$(dnf_newest "$@")" ]
  fi
}

has_rpm_version() {
  [[ $(rpm -q --qf '%{VERSION}-%{RELEASE}.' "$1") = "${2#*:}"[.+~-]* ]]
}

# add_rpm_source NAME KEY_URL URL SIGNED: for this script only, as with apt. SIGNED is `packages` or `index`.
add_rpm_source() {
  local key keyring=/etc/pki/rpm-gpg/hoplab-$1 platform checks=(gpgcheck=1 repo_gpgcheck=0)
  if [ "$4" = index ]; then checks=(gpgcheck=0 repo_gpgcheck=1); fi
  # shellcheck disable=SC1091 # The file is the host's.
  platform=$(. /etc/os-release && case $ID in amzn) echo "amazon/$VERSION_ID" ;; *) echo "el/${VERSION_ID%%.*}" ;; esac)
  key=$(fetch_key "$2")
  put "$keyring" 644 root:root "$key"
  rpm_source=/etc/yum.repos.d/hoplab-$1.repo
  trap 'rm -f "$rpm_source"' EXIT
  printf '%s\n' "[hoplab-${1//+/_}]" "name=$1" "baseurl=${3//\$platform/$platform}" "gpgkey=file://$keyring" \
    "${checks[@]}" sslverify=1 skip_if_unavailable=0 metadata_expire=0 >"$rpm_source"
}

# with_origins FILE: prints a .repo file, with the publisher's own server turned on beside each list of mirrors.
# Such a list changes by the hour, so squid cannot permit what it names. dnf tries a baseurl first.
with_origins() {
  awk '
    /^\[/ { section = $0 }
    NR == FNR { if (/^(mirrorlist|metalink) *=/) listed[section]; if (/^baseurl *=/) fixed[section]; next }
    /^# *baseurl *=/ && (section in listed) && !(section in fixed) {
      sub(/^# */, "")
      sub(/\/\/download\.example\//, "//dl.fedoraproject.org/") # EPEL has a placeholder there.
      fixed[section]
    }
    { print }' "$1" "$1"
}

prefer_origins() {
  local file text
  for file in /etc/yum.repos.d/*.repo; do
    [ -f "$file" ] || continue
    text=$(with_origins "$file")
    # It keeps its mode, since it may hold a password.
    if [ "$text" != "$(cat "$file")" ]; then put "$file" "$(stat -c %a "$file")" root:root "$(base64 -w0 <<<"$text")"; fi
  done
}

# Prints the URLs of the enabled rpm repositories, without a call to any of them.
list_rpm_mirrors() {
  local file urls
  urls=$(for file in /etc/yum.repos.d/*.repo; do if [ -f "$file" ]; then with_origins "$file"; fi; done | awk '
    function finish() { if (!off) printf "%s", found; found = ""; off = 0 }
    /^\[/ { finish() }
    /^[ \t]*[#;]/ { next }
    /^[^ \t]/ { wanted = /^(baseurl|mirrorlist|metalink|gpgkey) *=/ }
    tolower($0) ~ /^enabled *= *(0|no|false|off)/ { off = 1 }
    wanted { found = found $0 "\n" }
    END { finish() }' | { grep -oE 'https?://[^/[:space:],]+' || true; })
  # Amazon Linux names its bucket by these variables.
  for file in /etc/{yum,dnf}/vars/*; do
    [ -f "$file" ] || continue
    urls=${urls//\$\{${file##*/}\}/$(head -n 1 "$file")}
    urls=${urls//\$${file##*/}/$(head -n 1 "$file")}
  done
  # On RHEL, a plugin of dnf fills in this word.
  if [[ $urls = *.REGION.* ]]; then urls=${urls//.REGION./.$(cloud-init query region).}; fi
  echo "$urls"
}
