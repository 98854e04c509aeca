import { dirname } from 'node:path/posix';
import { call, lines, put } from '../../hosts/shell/script';
import { ACCESS_LOG, CONFIG_FILE } from '../../hosts/squid/config';

const SETTINGS = dirname(CONFIG_FILE);
const LOGS = dirname(ACCESS_LOG);
const UNITS = '/etc/systemd/system';
/** The account that Debian's and Ubuntu's squid change to. */
const ACCOUNT = 'proxy';

/*
 * `z` labels a folder for SELinux, and new files in it inherit that. `Z` would lock the running squid out
 * whenever a second container checks new settings.
 */
const MOUNTS = [`--volume=${SETTINGS}:${SETTINGS}:ro,z`, `--volume=${LOGS}:${LOGS}:z`];
/** Not the image's own entrypoint, a script that would copy the access log into the journal. */
const SQUID = '--entrypoint=/usr/sbin/squid';
const RUN = ['run', '--rm', '--pull=never'];

/** Fetches the image, and sets `$group` to the number of squid's group, which has no name on the host. */
export function pullCommands(image: string): string[] {
  const id = (flag: string): string =>
    call('podman', ...RUN, '--network=none', '--entrypoint=/usr/bin/id', image, flag, ACCOUNT);
  return [
    `${call('podman', 'image', 'exists', image)} || ${call('podman', 'pull', '--quiet', image)} >&2`,
    `owner=$(${id('-u')})`,
    `group=$(${id('-g')})`,
    `mkdir -p ${SETTINGS} ${LOGS}`,
    `chown "$owner:$group" ${LOGS}`,
    `chmod 750 ${LOGS}`,
    // The mount hides the image's, and squid would complain at each start.
    `touch ${SETTINGS}/errorpage.css`,
  ];
}

export function parseCommand(image: string, file: string): string {
  return call('podman', ...RUN, '--network=host', ...MOUNTS, SQUID, image, '-k', 'parse', '-f', file);
}

/** A service that `reload_squid` can treat like the package's. Only a change to it stops a running squid. */
export function serviceCommands(image: string): string[] {
  const run = [...RUN, '--replace', '--name=squid', '--cgroups=no-conmon', '--network=host'];
  const service = [
    '[Unit]',
    'Description=squid, in a container',
    'Wants=network-online.target',
    'After=network-online.target',
    '[Service]',
    `ExecStart=/usr/bin/podman ${[...run, ...MOUNTS, SQUID, image].join(' ')} -NYC -f ${CONFIG_FILE}`,
    'ExecReload=/usr/bin/podman kill --signal=HUP squid',
    'ExecStop=/usr/bin/podman stop --ignore squid',
    'Restart=always',
    'RestartSec=2',
    '[Install]',
    'WantedBy=multi-user.target',
  ];
  // SELinux keeps logrotate away from a container's files.
  const rotation = [
    '[Service]',
    'Type=oneshot',
    ...[ACCESS_LOG, `${LOGS}/cache.log`].map((log) => `ExecStart=/usr/bin/mv -f ${log} ${log}.1`),
    'ExecStart=/usr/bin/podman kill --signal=USR1 squid',
  ];
  const timer = ['[Timer]', 'OnCalendar=daily', '[Install]', 'WantedBy=timers.target'];
  return [
    `before=$(cat ${UNITS}/squid.service 2>/dev/null || true)`,
    put(`${UNITS}/squid.service`, lines(service)),
    put(`${UNITS}/squid-rotate.service`, lines(rotation)),
    put(`${UNITS}/squid-rotate.timer`, lines(timer)),
    'systemctl enable --quiet squid.service squid-rotate.timer',
    'systemctl start squid-rotate.timer',
    `[ "$before" = "$(cat ${UNITS}/squid.service)" ] || systemctl stop squid`,
  ];
}
