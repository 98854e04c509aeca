export type Image =
  | { readonly preset: 'debian-13' | 'debian-12' | 'ubuntu-24.04' | 'windows-2025' | 'fedora-coreos' }
  | { readonly id: string }
  | { readonly owner: string; readonly name: string };

export interface Machine {
  /** An EC2 instance type. */
  readonly size: string;
  readonly image: Image;
  readonly diskGb: number;
}
