import { waitFor } from '../../../sandbox/run';
import { MINUTES, succeeds } from '../../support/project';

/** For a node whose disk `data` holds `file`. */
export function rebootTest(project, id, file, text) {
  test(`after a reboot, ${id} has the same host key, and the file on its disk`, async () => {
    project.on(
      id,
      'touch /run/before-reboot; systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot',
    );
    const read = `test ! -e /run/before-reboot && ls -L /dev/disk/hoplab/data && cat ${file}`;
    let last;
    await waitFor('the reboot', 2 * MINUTES, () => (last = project.ssh(id, read)).status === 0).catch(() =>
      succeeds(last),
    );
    expect(last.stdout).toContain(text);
  });
}
