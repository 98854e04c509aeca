/** What Terraform and OpenTofu print with -json, as far as hoplab reads it. */
import { isObject } from '../../base/records';
import { parseJson } from '../../base/shape';

export interface TerraformResource {
  readonly addr: string;
  /** Empty for the blocks of the stack itself. */
  readonly module: string;
  readonly resource_type: string;
  readonly resource_name: string;
  readonly resource_key: string | number | null;
}

export interface PlannedChange {
  readonly resource: TerraformResource;
  /** Such as `create`, `update`, `replace`, `delete`, `read` or `move`. `remove` only forgets. */
  readonly action: string;
  /** For a replacement: `tainted`, `requested`, `cannot_update` and others. */
  readonly reason?: string;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
}

export interface TerraformEvent {
  readonly '@message': string;
  /** `text` for a line that is not JSON. */
  readonly type: string;
  readonly change?: PlannedChange;
  readonly hook?: {
    readonly resource: TerraformResource;
    readonly action?: string;
    readonly output?: string;
  };
  readonly diagnostic?: Diagnostic;
  readonly outputs?: Readonly<Record<string, { readonly sensitive: boolean; readonly value?: unknown }>>;
}

export function parseEvent(line: string): TerraformEvent {
  const json = parseJson(line);
  return isObject(json) && '@message' in json
    ? (json as unknown as TerraformEvent)
    : { '@message': line, type: 'text' };
}
