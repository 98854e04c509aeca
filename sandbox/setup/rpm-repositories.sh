# shellcheck shell=bash
# Fills /mnt with rpm repositories, laid out like Rocky's, OpenVox's and Octopus's. It runs in a throw-away root, which
# takes the private keys with it. The packages are stand-ins, made from the folders in /build.
umask 022
cd /mnt

# key NAME FILE
key() {
  gpg --batch --passphrase '' --quick-generate-key "$1" rsa2048 sign never
  gpg --armor --output "$2" --export "$1"
}

# package REPOSITORY NAME VERSION [KEY]
package() {
  local files=/build/$2
  mkdir -p "$1" "$files/opt/$2"
  echo "$3" >"$files/opt/$2/version"
  cat >/build/spec <<END
Name: $2
Version: $3
Release: 1.el9
Summary: A stand-in
License: none
BuildArch: noarch
AutoReqProv: no
%description
%install
cp -r $files/. %{buildroot}
%files
$(find "$files" -type f -printf '/%P\n')
END
  rpmbuild --quiet -bb --define "_rpmdir $PWD/$1" --define '__os_install_post %{nil}' /build/spec
  if [ $# = 4 ]; then rpmsign --addsign --define "_gpg_name $4" "$1/noarch/$2-$3-1.el9.noarch.rpm"; fi
}

key distribution RPM-GPG-KEY-distribution
key openvox GPG-KEY-openvox.pub
key octopus public.key
key stranger stranger.key

for name in libicu tree; do package baseos $name 1.0 distribution; done
package baseos forged 1.0 stranger

agent=/build/openvox-agent
mkdir -p $agent/opt/puppetlabs/bin $agent/usr/lib/systemd/system
printf '#!/bin/sh\n[ "$*" = "config print ssldir --section agent" ] && echo /etc/puppetlabs/puppet/ssl\n' \
  >$agent/opt/puppetlabs/bin/puppet
printf '[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n' \
  >$agent/usr/lib/systemd/system/puppet.service
chmod +x $agent/opt/puppetlabs/bin/puppet
for version in 8.1.0 8.1.2 8.10.0; do package openvox8/el/9/x86_64 openvox-agent $version openvox; done
package openvox8/el/9/x86_64 unsigned 1.0

rm -r /build/tentacle/DEBIAN
chmod -R a+rX /build/tentacle
chmod +x /build/tentacle/opt/octopus/tentacle/Tentacle
package x86_64 tentacle 8.3.0

for repository in baseos openvox8/el/9/x86_64 x86_64; do createrepo_c --quiet $repository; done
gpg --batch --local-user octopus --armor --detach-sign x86_64/repodata/repomd.xml
