/*
 * Digests of what set-up and enrolment push to hosts. A deploy runs a step again when its digest has changed.
 * __tests__/lib/model/stored/revision.test.ts fails when one is out of date, and prints the new value.
 */
export const SETUP_REVISION = 'c7e5d081a0fc8bd2';
export const ENROL_REVISION = '250b77115ea2f1ec';

/** Raise it when `syncTenant` does something new, so that the next deploy runs it although the lab is unchanged. */
export const SYNC_REVISION = 2;
