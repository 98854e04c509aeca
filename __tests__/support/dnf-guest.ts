import { put, runScript } from '../../lib/hosts/shell/script';
import { squidCommands } from '../../lib/operations/configure/proxy';
import { run } from '../../sandbox/run';
import { artifactDir } from '../../sandbox/setup/cache';
import { DNF_LAYER, dnfParts, RPM_SITE } from '../../sandbox/setup/dnf';
import { bootGuestWithApt } from './guest';

const SITE = '192.0.2.1';
const NAMES = ['mirrors', 'origin', 'rpm'].map((name) => `${name}.example.net`);
const PUBLISHERS = ['yum.voxpupuli.org', 'rpm.octopus.com'];

const SERVER = `import http.server as web, ssl
server = web.ThreadingHTTPServer(("${SITE}", 443), web.SimpleHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/srv/site.pem", "/srv/site.key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()`;

/** In the form of Rocky's and Alma's files. */
const REPOSITORIES = `[baseos]
name=BaseOS
mirrorlist=https://mirrors.example.net/mirrorlist
#baseurl=https://origin.example.net/baseos
gpgcheck=1
gpgkey=file:///srv/site/RPM-GPG-KEY-distribution

[debug]
name=Debug
baseurl=https://debug.example.net/baseos
enabled=0
`;

/**
 * A stand-in for a node of the Red Hat family: the Debian root with Debian's dnf, rpm and firewalld, and no apt.
 * The lab's squid and the repositories' server run in it too, on addresses of its loopback.
 */
export async function bootDnfGuest(lab, node) {
  const parts = artifactDir(dnfParts);
  const guest = await bootGuestWithApt((root) =>
    run('cp', ['-a', `${parts}/${RPM_SITE}`, `${parts}/${DNF_LAYER}`, `${root}/srv`]),
  );
  const [proxy, own] = ['proxy', node].map((id) => lab.manifest.instances[id].address);
  const names = [...NAMES, ...PUBLISHERS];
  try {
    await runScript(guest, 'become the stand-in', [
      ...[proxy, own, SITE].map((address) => `ip address add ${address}/32 dev lo`),
      // squid knows a tenant by its source address.
      `ip route replace table local local ${proxy} dev lo src ${own}`,
      `echo ${SITE} ${names.join(' ')} wrong-name.example.net >>/etc/hosts`,
      'echo nameserver 127.0.0.1 >/etc/resolv.conf',
      ...squidCommands(lab, []),
      'cp -al --update=none /srv/layer/. /',
      // The layer's packages are only unpacked. Installing them would do this.
      'cp /usr/share/polkit-1/actions/org.fedoraproject.FirewallD1.{server.policy.choice,policy}',
      'systemd-sysusers; systemctl daemon-reload; systemctl try-reload-or-restart dbus',
      'rm /usr/bin/{apt-get,dpkg-query}',
      put('/etc/os-release', 'ID=rocky\nVERSION_ID=9.6\n'),
      put('/etc/dnf/vars/releasever', '9\n'),
      put('/etc/yum.repos.d/distribution.repo', REPOSITORIES),
      put('/srv/site/mirrorlist', 'https://elsewhere.example.net/baseos\n'),
      put('/srv/server.py', SERVER),
      `openssl req -quiet -x509 -newkey ec -pkeyopt group:P-256 -noenc -keyout /srv/site.key -out /srv/site.pem -subj /CN=site -addext subjectAltName=${names.map((name) => `DNS:${name}`).join()}`,
      'cp /srv/site.pem /etc/ssl/certs/ca-certificates.crt',
      'systemd-run --quiet --unit site --working-directory /srv/site python3 /srv/server.py',
      `await_port site ${SITE} 443`,
    ]);
  } catch (error) {
    await guest.stop();
    throw error;
  }
  return guest;
}
