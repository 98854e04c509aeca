/** Text that is passed on exactly as typed. What CDKTF, Terraform or cloud-init would change is refused. */
import type { TextRule } from './fields';

/** The YAML 1.1 of cloud-init refuses or folds these, and UTF-8 cannot hold a lone surrogate. */
const UNCARRIED = /[\0\x7f-\x9f\ufffe\uffff\p{Cs}]/u;

/** Terraform composes accents, also with the last letter of an escape that JSON writes for one of these. */
const STRAY_ACCENT = /(^|[\p{Cc}<>&\u2028\u2029])\p{M}/u;

export const freeText: TextRule = (typed) => {
  if (typed.trim() === '') return { message: 'This is empty.', mend: 'Fill it in, or remove it.' };
  const placeholder = placeholderIn(typed);
  if (placeholder) {
    return {
      message: `CDKTF would substitute the text "${placeholder}".`,
      mend: 'Spell that part another way.',
    };
  }
  if (typed.includes('\uFFFD'))
    return { message: 'This is not valid UTF-8.', mend: 'Save the file as UTF-8.' };
  const [uncarried] = UNCARRIED.exec(typed) ?? [];
  if (uncarried) return { message: `This holds ${nameOf(uncarried)}.`, mend: 'Remove it.' };
  if (typed !== typed.normalize('NFC') || STRAY_ACCENT.test(typed)) {
    return {
      message: 'Terraform would change this text, since it composes letters and accents.',
      mend: "Write each accented letter as one character (Unicode's NFC), and no accent on its own.",
    };
  }
  return typed;
};

/** Free text on one line, without the space around it. */
export function oneLine(maxLength: number): TextRule {
  return (typed) => {
    const line = typed.trim();
    const { length } = [...line];
    if (/[\p{Cc}\p{Cs}]/u.test(line)) {
      return { message: 'This holds a line break or a control character.', mend: 'Remove it.' };
    }
    if (length <= maxLength) return freeText(line);
    return { message: `This has ${length} characters.`, mend: `Shorten it to ${maxLength}.` };
  };
}

/** CDKTF's placeholders for numbers are themselves numbers, hugely negative ones. */
export function placeholderIn(typed: string): string | undefined {
  if (typed.includes('TfToken[')) return 'TfToken[';
  return typed
    .match(/-[\d.]+e\+?\d+/g)
    ?.find((number) => Number(number) < -1e280 && Number.isFinite(Number(number)));
}

function nameOf(character: string): string {
  if (character === '\0') return 'a NUL character';
  return `the unprintable character U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}
