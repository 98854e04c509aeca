/** In characters: RFC 5280, appendix A.1. */
export const MAX_LENGTHS = { ST: 128, L: 128, O: 64, OU: 64, CN: 64 } as const;

export const DEFAULT_DAYS = 3650;
export const MAX_DAYS = 36_500;

/** The largest query. It holds the largest lab with the largest key. */
export const MAX_QUERY_MEGABYTES = 8;
export const MAX_NODES = 1000;
export const MAX_ID_LENGTH = 253;
export const MAX_KEY_BITS = 16_384;

/** In characters, for the values whose form sets no length. */
export const MAX_VALUE_LENGTHS = {
  fqdn: 253,
  serial: 256,
  not_before: 64,
  seal_key: 4096,
  key_file: 4096,
  key_pem: 65_536,
} as const;
