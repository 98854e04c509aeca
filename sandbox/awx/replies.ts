import type { Reply } from '../reply';

export type Fields = Readonly<Record<string, unknown>>;

/** A refusal, with the body that AWX would give it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: Fields,
  ) {
    super(JSON.stringify(body));
  }
}

export const refusal = (status: number, detail: string): Refusal => new Refusal(status, { detail });
export const invalid = (field: string, reason: string): Refusal => new Refusal(400, { [field]: [reason] });
export const notFound = (): Refusal => refusal(404, 'Not found.');

/** AWX allows 200. Fewer makes every client page. */
const LARGEST_PAGE = 25;
const NOT_FILTERS = ['page', 'page_size', 'order_by'];

/** The page of `items` that the URL asks for, after its filters, which may use only `filters`. */
export function page(items: readonly Fields[], filters: readonly string[], url: URL): Reply {
  let found = items;
  for (const [field, value] of url.searchParams) {
    if (NOT_FILTERS.includes(field)) continue;
    if (!filters.includes(field)) throw refusal(400, `Cannot filter on '${field}'.`);
    found = found.filter((item) => String(item[field]) === value);
  }
  const size = Math.min(Number(url.searchParams.get('page_size')) || LARGEST_PAGE, LARGEST_PAGE);
  const number = Number(url.searchParams.get('page') ?? 1);
  const last = Math.max(1, Math.ceil(found.length / size));
  if (!Number.isInteger(number) || number < 1 || number > last) throw refusal(404, 'Invalid page.');
  const link = (to: number): string | null => {
    const query = new URLSearchParams(url.searchParams);
    query.set('page', String(to));
    return to < 1 || to > last ? null : `${url.pathname}?${query.toString()}`;
  };
  const results = found.slice((number - 1) * size, number * size);
  return {
    status: 200,
    body: { count: found.length, next: link(number + 1), previous: link(number - 1), results },
  };
}
