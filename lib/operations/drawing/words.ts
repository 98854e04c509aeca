/** Wording that the renderers share. */
import { uniq } from 'es-toolkit';
import { groupBy, inRuns } from '../../base/lists';
import { STATUS_WORDS } from '../../lab/findings/report';
import { portsOf } from '../../model/plan/paths';
import { STATUSES } from './marks';
import type { Arrow, Box, Mark, Result } from './types';

/** One text for each purpose, such as `ssh 22, 2222`. */
export function arrowLabels({ paths, link, status }: Pick<Arrow, 'paths' | 'link' | 'status'>): string[] {
  const byPurpose = groupBy(paths, ({ purpose, throughProxy }) => `${purpose} ${throughProxy === true}`);
  return [
    ...[...byPurpose.values()].map((same) => {
      const [{ purpose, throughProxy }] = same;
      return `${purpose} ${uniq(same.map(portsOf)).join(', ')}${throughProxy ? ' via proxy' : ''}`;
    }),
    ...(link === undefined ? [] : [link]),
    ...(status === undefined ? [] : [STATUS_WORDS[status]]),
  ];
}

export function markText({ status, checks }: Mark): string {
  return checks.length > 0 ? `${STATUS_WORDS[status]} (${checks.join(', ')})` : STATUS_WORDS[status];
}

/** Next to a host's own mark, a sound group goes without saying. */
export function groupText({ group, members }: Box): string | undefined {
  if (!group || (group === 'passed' && members.some(({ mark }) => mark))) return undefined;
  return `group ${STATUS_WORDS[group]}`;
}

const MOST_PASSED_NAMED = 4;

/** The checks of a place, by status, from the worst. */
export function resultTexts({ checks }: Result): (readonly [word: string, text: string])[] {
  return STATUSES.filter((status) => checks[status].length > 0).map((status) => {
    const names = checks[status];
    const isMany = status === 'passed' && names.length > MOST_PASSED_NAMED;
    return [STATUS_WORDS[status], isMany ? `${names.length} checks` : names.join(', ')];
  });
}

/** Without its tenant. */
export function shortName(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

/** Such as `app, web1..web12`. */
export function nodeList(ids: readonly string[]): string {
  const names = ids.map(shortName).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return inRuns(names).join(', ');
}
