import { uniq } from 'es-toolkit';
import { describeItem } from '../../lab/findings/candidates';
import type { SweepOptions, SweepReport } from '.';
import type { SweptItem } from './lab';

type Status = Exclude<SweptItem['status'], 'recorded'>;

export function formatReport({ lab, things, expired, failures }: SweepReport, options: SweepOptions): string {
  const headings: Record<Status, string> = {
    removed: 'Removed',
    stray: options.remove ? 'Not removed' : options.expired ? 'To be removed' : 'Not recorded in its state',
    kept: 'Kept in AWX, and left',
    namesake: "Another lab's of the same name, and left",
    shared: "Left, since it may be a namesake's",
    unmarked: "With no lab's mark, and left",
  };
  const lines = uniq(things.map((item) => item.lab)).flatMap((name) =>
    Object.entries(headings).flatMap(([status, heading]) => {
      const some = things.filter((item) => item.lab === name && item.status === status);
      const rows = some.map((item) => `  ${item.system.padEnd(9)} ${describeItem(item)}`);
      return some.length > 0 ? [`${name}: ${heading} (${some.length})`, ...rows] : [];
    }),
  );
  const has = (wanted: Status): boolean => things.some(({ status }) => status === wanted);
  if (options.expired ? expired.length === 0 : !has('stray') && !has('removed')) {
    const nothing = options.expired ? 'No lab has expired' : `${lab} has nothing to sweep`;
    lines.push(failures.length > 0 ? `${nothing}, as far as could be seen.` : `${nothing}.`);
  }
  if (has('stray') && !options.remove && !options.expired)
    lines.push(`Remove with: npx hoplab sweep ${lab} --remove`);
  if (things.some(({ status, name }) => status === 'namesake' && name?.startsWith('state: local')))
    lines.push(`If that other lab is yours and its state is lost, add --claim with the state that is shown.`);
  if (expired.length > 0 && !(options.expired && options.remove)) {
    lines.push(
      'Past their lifetime:',
      ...expired.map((each) => `  ${each.lab}, since ${each.expiredAt.replace(/\.\d+/, '')}`),
      `Remove them whole with: npx hoplab sweep ${lab} --expired --remove`,
    );
  }
  return lines.join('\n');
}
