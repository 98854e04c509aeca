import { limitPages } from '../http/pages';

interface Page {
  readonly $metadata: unknown;
  readonly NextToken?: string;
  readonly NextMarker?: string;
  readonly Marker?: string;
  readonly IsTruncated?: boolean;
}

/** The items of every page. `call` passes the token on, under its service's name for it. */
export async function allPages<P extends Page, T>(
  call: (token: string | undefined) => Promise<P>,
  items: (page: P) => readonly T[] | undefined,
): Promise<T[]> {
  const found: T[] = [];
  let token: string | undefined;
  let count = 0;
  do {
    limitPages(++count, 'A listing from AWS');
    const page = await call(token);
    found.push(...(items(page) ?? []));
    token = page.NextToken ?? page.NextMarker ?? (page.IsTruncated ? page.Marker : undefined);
  } while (token);
  return found;
}
