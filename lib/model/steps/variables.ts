/*
 * Terraform hands a step its part of the lab in numbered environment variables, as gzipped JSON. That
 * keeps keys out of argv, plans and the step's own state, and each variable under Linux's 128 KiB.
 */
export const INPUT_PREFIX = 'HOPLAB_INPUT_';
export const INPUT_CHUNK = 100_000;

/** A destroy hook sees only its own resource, whose input is JSON with no secret. */
export const REGISTRATION_VARIABLE = 'HOPLAB_REGISTRATION';
