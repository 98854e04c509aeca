import { newKey } from './keys';
import { makePfx } from './make-pfx';
import { parseQuery } from './query';
import { seal } from './seal';

/** Answers the JSON query of an `external` data source. Throws an InputError of one line if it is bad. */
export async function answerQuery(json: string): Promise<Record<string, string>> {
  const entries = await Promise.all(
    parseQuery(json).map(async (request): Promise<[string, string][]> => {
      const { base64, thumbprint } = await makePfx(request, request.key ?? (await newKey()));
      const prefix = request.id === undefined ? '' : `${request.id}:`;
      return [
        request.sealKey
          ? [`${prefix}pfx_sealed`, seal(base64, request.sealKey)]
          : [`${prefix}pfx_base64`, base64],
        [`${prefix}thumbprint`, thumbprint],
      ];
    }),
  );
  return Object.fromEntries(entries.flat());
}
