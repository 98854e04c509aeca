import { readFileSync } from 'node:fs';
import type { RecordedRequest } from '../../../sandbox/octopus/server';

interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly enum?: readonly unknown[];
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
}
interface Operation {
  readonly parameters?: readonly { in: string; schema?: Schema }[];
  readonly responses: Record<string, { schema?: Schema }>;
}
interface Swagger {
  readonly paths: Record<string, Record<string, Operation>>;
  readonly definitions: Record<string, Schema>;
}

const FILE = process.env.OCTOPUS_SWAGGER;
const swagger = FILE ? (JSON.parse(readFileSync(FILE, 'utf8')) as Swagger) : undefined;

export const HAS_SWAGGER = swagger !== undefined;

/** The file describes only what all kinds of endpoint share. Octopus's own clients send these as well. */
const TENTACLE_FIELDS = {
  Uri: { type: 'string' },
  Thumbprint: { type: 'string' },
  ProxyId: { type: 'string' },
};

function operationFor(method: string, url: string): Operation | undefined {
  const path = url.replace(/\?.*/, '');
  const pattern = (template: string): string =>
    template.replace('{baseSpaceId}', 'Spaces-\\d+').replace(/\{[^}]+\}/g, '[^/]+');
  // /machines/all also fits /machines/{id}; the more literal route wins.
  const [template] = Object.keys(swagger?.paths ?? {})
    .filter((candidate) => new RegExp(`^${pattern(candidate)}$`).test(path))
    .sort((a, b) => a.split('{').length - b.split('{').length);
  return template === undefined ? undefined : swagger?.paths[template]?.[method.toLowerCase()];
}

function fieldFaults(value: unknown, reference: Schema, at: string): string[] {
  const name = reference.$ref?.split('/').pop();
  const schema = (name && swagger?.definitions[name]) || reference;
  if (value === null || value === undefined) return [];
  const type = Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  if (schema.type && schema.type !== type) return [`${at} is not of type ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${JSON.stringify(value)}`];
  if (Array.isArray(value)) return value.flatMap((item) => fieldFaults(item, schema.items ?? {}, `${at}[]`));
  if (!schema.properties) return [];
  const known: Record<string, Schema> = {
    ...schema.properties,
    ...(name === 'EndpointResource' && TENTACLE_FIELDS),
  };
  return Object.entries(value).flatMap(([field, inner]) =>
    known[field] ? fieldFaults(inner, known[field], `${at}.${field}`) : [`${at}.${field} is unknown`],
  );
}

/** Routes and body fields that the swagger lacks; undefined without the file. It lacks filters, so queries pass. */
export function swaggerFaults(requests: readonly RecordedRequest[]): string[] | undefined {
  if (!swagger) return undefined;
  return requests.flatMap(({ method, url, body }) => {
    const operation = operationFor(method, url);
    if (!operation) return [`${method} ${url}: no such route`];
    const schema = operation.parameters?.find((parameter) => parameter.in === 'body')?.schema;
    if (schema) return fieldFaults(body, schema, `${method} ${url}: body`);
    return body === undefined ? [] : [`${method} ${url}: takes no body`];
  });
}

export function responseFaults(method: string, url: string, status: number, body: unknown): string[] {
  const response = operationFor(method, url)?.responses[status];
  if (!response) return [`${method} ${url}: never answers ${status}`];
  return fieldFaults(body, response.schema ?? {}, `${method} ${url}: response`);
}
