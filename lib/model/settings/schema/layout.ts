import type { z } from 'zod';
import { oneOf } from './fields';

export const egress = oneOf(['proxy', 'ipv6', 'privatelink', 'disconnected']);
export const entry = oneOf(['ipv4', 'ipv6', 'ssm']);

export type Egress = z.output<typeof egress>;
export type Entry = z.output<typeof entry>;
