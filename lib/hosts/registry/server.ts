import { stringify } from 'yaml';
import { quote } from '../../clients/ssh/shell';
import { call, lines, put } from '../shell/script';

/** Plain HTTP with no login: only the operator can log in to this host, or forward a port to it. */
export const PUSH_ADDRESS = '127.0.0.1:5001';

const FOLDER = '/etc/hoplab/registry';
const STORAGE = '/var/lib/docker-registry';
/** The package's account, and its service. */
const STOCK = 'docker-registry';
const FILES = { certificate: `${FOLDER}/tls.crt`, key: `${FOLDER}/tls.key`, logins: `${FOLDER}/htpasswd` };

export interface RegistryServer {
  readonly port: number;
  readonly certificate: string;
  readonly key: string;
  /** By user. */
  readonly passwords: Readonly<Record<string, string>>;
}

/** Two servers on one store, because a login to docker-registry may do all that its server can. */
export function serverCommands({ port, certificate, key, passwords }: RegistryServer): string[] {
  const maintenance = { readonly: { enabled: true }, uploadpurging: { enabled: false } };
  return [
    // The package starts its service at once, which must not serve a moment on its stock settings.
    `systemctl mask --quiet --now ${STOCK}.service`,
    call('install_packages', STOCK, 'skopeo', 'apache2-utils'),
    `install -d -m 750 -o ${STOCK} -g ${STOCK} ${STORAGE}`,
    put(FILES.certificate, certificate),
    put(FILES.key, key, '640', `root:${STOCK}`),
    'hashes=',
    // printf is built into bash, so no password becomes an argument of a process.
    ...Object.entries(passwords).map(
      ([user, password]) => `hashes+=$(printf %s ${quote(password)} | htpasswd -niB ${quote(user)})$'\\n'`,
    ),
    `put ${FILES.logins} 640 root:${STOCK} "$(printf %s "$hashes" | base64 -w0)"`,
    ...serviceCommands('pull', `127.0.0.1:${port}`, {
      storage: { filesystem: { rootdirectory: STORAGE }, maintenance },
      http: { addr: `:${port}`, tls: { certificate: FILES.certificate, key: FILES.key } },
      auth: { htpasswd: { realm: 'hoplab', path: FILES.logins } },
    }),
    ...serviceCommands('push', PUSH_ADDRESS, {
      storage: { filesystem: { rootdirectory: STORAGE } },
      // Relative, so that uploads also work through a forward from another port.
      http: { addr: PUSH_ADDRESS, relativeurls: true },
    }),
  ];
}

function serviceCommands(name: 'pull' | 'push', address: string, settings: object): string[] {
  const service = `hoplab-registry-${name}`;
  const config = `${FOLDER}/${name}.yml`;
  const unit = [
    '[Unit]',
    `Description=The lab's image registry (${name})`,
    'After=network.target',
    '[Service]',
    `User=${STOCK}`,
    `ExecStart=/usr/bin/docker-registry serve ${config}`,
    // Version 3 would otherwise try to send traces.
    'Environment=OTEL_TRACES_EXPORTER=none',
    'Restart=on-failure',
    'NoNewPrivileges=yes',
    'ProtectSystem=strict',
    ...(name === 'push' ? [`ReadWritePaths=${STORAGE}`] : []),
    '[Install]',
    'WantedBy=multi-user.target',
  ];
  const whole = { version: '0.1', log: { level: 'warn' }, ...settings };
  const unitFile = `/etc/systemd/system/${service}.service`;
  // The logins are not among these: the server reads them again when they change.
  const readAtStart = [unitFile, config, ...(name === 'pull' ? [FILES.certificate, FILES.key] : [])];
  return [
    put(config, stringify(whole, { aliasDuplicateObjects: false })),
    put(unitFile, lines(unit)),
    call('run_service', service, ...readAtStart),
    call('await_port', service, ...address.split(':')),
  ];
}
