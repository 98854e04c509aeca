/** In characters: RFC 5280, appendix A.1. */
export const MAX_LENGTHS = { ST: 128, L: 128, O: 64, OU: 64, CN: 64 } as const;

export const DEFAULT_DAYS = 3650;
export const MAX_DAYS = 36_500;
