import type { TerraformStack } from 'cdktf';
import { type LabNote, NOTE_KEY } from '../lib/model/stored/lab-note';

/** Tells hoplab's commands that the stack holds this lab. Terraform takes the key `//` for a comment. */
export function leaveNote(stack: TerraformStack, note: LabNote): void {
  // As text, because CDKTF would sort the keys and drop empty lists.
  stack.addOverride(`//.${NOTE_KEY}`, JSON.stringify(note));
}
