import { HoplabError } from '../../base/errors';

/** Far more than any lab needs. A server that has more is going round in a circle. */
const MAX_PAGES = 1000;

/** Throws once a listing has run for too many pages, which count from 1. `listing` starts the error's sentence. */
export function limitPages(page: number, listing: string): void {
  if (page <= MAX_PAGES) return;
  throw new HoplabError(
    `${listing} did not end after ${MAX_PAGES} pages.\n` +
      '  Remedy: check that no proxy or cache in front of the server gives the same page again and again',
  );
}
