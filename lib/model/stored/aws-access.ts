/** Where, and as whom. A Plan is one. */
export interface AwsAccess {
  readonly region: string;
  readonly role?: string;
}

export const SESSION_NAME = 'hoplab';
