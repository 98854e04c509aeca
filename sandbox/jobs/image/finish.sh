#!/bin/sh
# An mmdebstrap hook that turns a Debian root into the job images' two layers.
# Usage: finish.sh <root>. The second layer becomes the folder `extras` beside it.
set -eu
sources=$(dirname "$0")
cd "$1"

# The whole package has some hundred collections.
APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -o APT::Sandbox::User=root download ansible
dpkg-deb --fsys-tarfile ansible_*.deb | tar -x ./usr/lib/python3/dist-packages/ansible_collections/ansible/posix
rm ansible_*.deb

install -D -m 755 "$sources/entrypoint" opt/builder/bin/entrypoint
install -d -m 775 runner
chmod g+w etc/passwd

mkdir -p ../extras/usr/bin
find usr/bin -regextype posix-extended -regex '.*/(connect|connect-proxy|curl|nc|ncat|netcat|socat.*)' \
  -exec mv -t ../extras/usr/bin {} +
