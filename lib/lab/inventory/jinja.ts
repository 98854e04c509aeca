/** Ansible takes every value for a template, and a project's path may hold anything. */

/** A value that comes out of Jinja as `text`. */
export function asText(text: string): string {
  return /\{[{%#]/.test(text) ? `{{ ${expressionFor(text)} }}` : text;
}

/** A value that is a file's exact content. Ansible never takes what a lookup returns for a template. */
export function fileContent(path: string): string {
  return `{{ lookup('ansible.builtin.file', ${expressionFor(path)}, rstrip=false) }}`;
}

/** Ansible's versions differ on escapes in a string literal, so text that needs one is encoded. */
function expressionFor(text: string): string {
  return /['\\{}]/.test(text) ? `('${Buffer.from(text).toString('base64')}' | b64decode)` : `'${text}'`;
}
