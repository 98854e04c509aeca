import * as z from 'zod';
import { invalid } from './replies';

const text = z.string().trim().min(1);
const thumbprint = z.string().regex(/^[0-9A-F]{40}$/, 'must be 40 upper-case hexadecimal digits');
const timeSpan = z.string().regex(/^(\d+\.)?([01]\d|2[0-3]):[0-5]\d:[0-5]\d$/, 'must look like 00:05:00');

/** Fields that the server sets. A client may send them back, to no effect. */
const echoed = <Name extends string>(...names: Name[]): Record<Name, z.ZodOptional<z.ZodUnknown>> =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()])) as Record<
    Name,
    z.ZodOptional<z.ZodUnknown>
  >;

const resource = { ...echoed('Id', 'Links'), SpaceId: text.optional() };

const endpoint = z.discriminatedUnion('CommunicationStyle', [
  z.strictObject({
    CommunicationStyle: z.literal('TentacleActive'),
    Uri: z.string().regex(/^poll:\/\/[a-z0-9]{20}\/$/, 'must be poll://<20 letters or digits>/'),
    Thumbprint: thumbprint,
  }),
  z.strictObject({
    CommunicationStyle: z.literal('TentaclePassive'),
    Uri: z
      .string()
      .regex(/^https:\/\/[a-z0-9.-]+:[1-9]\d*\/$/, {
        error: 'must be https://<lower-case host>:<port>/',
        abort: true,
      })
      .refine((uri) => URL.canParse(uri), 'is not a URL'),
    Thumbprint: thumbprint,
    ProxyId: text.nullish(),
  }),
]);

export const machineBody = z.strictObject({
  ...resource,
  ...echoed('Thumbprint', 'Uri', 'HealthStatus', 'StatusSummary'),
  Name: text,
  EnvironmentIds: z.array(text).min(1),
  Roles: z.array(text).min(1),
  Endpoint: endpoint,
  IsDisabled: z.boolean().default(false),
  MachinePolicyId: text.nullish(),
  TenantedDeploymentParticipation: z
    .enum(['Untenanted', 'TenantedOrUntenanted', 'Tenanted'])
    .default('Untenanted'),
  TenantIds: z.array(text).default([]),
  TenantTags: z.array(text).default([]),
});

export const proxyBody = z.strictObject({
  ...resource,
  SpaceId: text,
  Name: text,
  Host: z.string().regex(/^[A-Za-z0-9.-]+$/, 'must be a host name or an address'),
  Port: z.int().min(1).max(65535),
  ProxyType: z.literal('HTTP'),
  Username: z.string().nullish(),
  Password: z.strictObject({ HasValue: z.boolean(), NewValue: z.string().nullish() }).nullish(),
});

export const taskBody = z.strictObject({
  SpaceId: text.optional(),
  Name: z.literal('Health'),
  Description: text,
  Arguments: z.strictObject({
    MachineIds: z.array(text).min(1),
    Timeout: timeSpan.optional(),
    MachineTimeout: timeSpan.optional(),
  }),
});

export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  throw invalid(...result.error.issues.map(({ path, message }) => `${path.join('.') || 'Body'}: ${message}`));
}
