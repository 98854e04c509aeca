/** Raise this when the set-up changes what it puts on a host, so that the next deploy runs it again. */
export const SETUP_REVISION = 1;
