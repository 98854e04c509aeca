/** What a scalar with no quotes means as a variable: what it would mean to Ansible, which reads YAML 1.1. */
import type { Fault } from '../../model/settings/schema/faults';

/** All that YAML 1.1 or 1.2 reads as a number. */
const NUMBER =
  /^[-+]?(\d[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?|\.\d[\d_]*([eE][-+]?\d+)?|0[xob][\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\.(inf|nan))$/i;

const isExactNumber = (typed: string): boolean => /^-?[\d.]+$/.test(typed) && String(Number(typed)) === typed;

export function bareValue(typed: string): string | number | boolean | null {
  if (/^(|~|null|Null|NULL)$/.test(typed)) return null;
  if (/^(true|yes|on)$/i.test(typed)) return true;
  if (/^(false|no|off)$/i.test(typed)) return false;
  return isExactNumber(typed) ? Number(typed) : typed;
}

/** As numbers, `1.10`, `0644` and `22:22` would arrive as 1.1, 420 and 1342. */
export function doubtAbout(typed: string): Fault | undefined {
  if (!NUMBER.test(typed) || isExactNumber(typed)) return undefined;
  return {
    message: 'YAML reads this as a number, which would not arrive as it is written.',
    mend: 'Put it in quotes to keep it as text, or write the number in its shortest decimal form.',
  };
}
