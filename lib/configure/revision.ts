/*
 * Digests of what set-up and enrolment push to hosts. A deploy runs a step again when its digest has changed.
 * __tests__/lib/configure/revision.test.ts fails when one is out of date, and prints the new value.
 */
export const SETUP_REVISION = '03c7a5fc29cfb5b6';
export const ENROL_REVISION = '96d63af1e921407d';
