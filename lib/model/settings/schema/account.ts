/** Where a lab and its state are kept, and under what rules. */
import * as z from 'zod';
import { bucketName, regionName } from './aws';
import { list, matching, report, section, text, type TextRule } from './fields';
import { oneLine } from './free-text';

export const accountId: TextRule = (typed) => {
  const digits = typed.trim().replaceAll('-', '');
  return /^\d{12}$/.test(digits) ? digits : { message: 'Not an AWS account.', mend: 'Write its 12 digits.' };
};

function arn(service: string, resource: string, example: string): TextRule {
  return matching(
    new RegExp(`^arn:aws[a-z-]*:${service}:[a-z0-9-]*:(\\d{12}|aws):${resource}/[\\w+=,.@/-]+$`),
    `Not the ARN of a ${resource}.`,
    `Write one such as ${example}.`,
  );
}

// Not an alias: AWS reports a disk's key by its ARN, and Terraform would replace the host at every deploy.
const kmsKey = text(arn('kms', 'key', 'arn:aws:kms:us-east-1:123456789012:key/<id>')).optional();

export const elasticIp = text(
  matching(
    /^eipalloc-[0-9a-f]{8,17}$/,
    'Not the allocation id of an Elastic IP.',
    'Write the one that starts with "eipalloc-", not the address.',
  ),
).optional();

/** In hours. */
export const lifetime = text(
  matching(/^[1-9]\d{0,3} ?[hd]$/, 'Not a length of time.', 'Write hours or days, like 8h or 3d.'),
).transform((typed) => parseInt(typed) * (typed.endsWith('d') ? 24 : 1));

const ignoredTag: TextRule = (typed) => {
  const key = oneLine(128)(typed);
  if (typeof key !== 'string') return key;
  const stem = key.replace(/\*$/, '');
  const isOwn =
    ['Name', 'hoplab:'].some((own) => (key === stem ? key === own : own.startsWith(stem))) ||
    key.startsWith('hoplab:');
  return isOwn
    ? { message: "This would hide hoplab's own tags.", mend: 'Name the keys that others add.' }
    : key;
};

export const awsSection = section({
  role: text(arn('iam', 'role', 'arn:aws:iam::123456789012:role/labs'))
    .optional()
    .describe('A role to assume for every call to AWS.'),
  permissionsBoundary: text(arn('iam', 'policy', 'arn:aws:iam::123456789012:policy/boundary'))
    .optional()
    .describe('For the roles that the lab makes.'),
  kmsKey: kmsKey.describe("For the hosts' disks."),
  ignoreTags: list(text(ignoredTag))
    .prefault([])
    .describe('Keys that others put on resources. A last * makes a prefix.'),
});

export type AwsSettings = z.output<typeof awsSection>;

const prefix: TextRule = (typed) => {
  const path = typed.trim().replace(/^\/+|\/+$/g, '');
  if (/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(path) && path.length <= 150) return path;
  return { message: 'Not a plain folder in a bucket.', mend: 'Use up to 150 letters, digits and "_.-/".' };
};

const DEFAULT_PREFIX = 'hoplab';

const stateByUrl = z.string().transform((typed, context) => {
  const [, name = '', path = ''] = /^(?:s3:\/\/)?([^/]*)\/?(.*)$/s.exec(typed.trim()) ?? [];
  const [bucket, folder] = [bucketName(name), prefix(path || DEFAULT_PREFIX)];
  if (typeof bucket !== 'string')
    return report(context, { ...bucket, mend: 'Write s3://<bucket> or s3://<bucket>/<prefix>.' });
  return typeof folder === 'string' ? { bucket, prefix: folder } : report(context, folder);
});

const stateByParts = section({
  bucket: text(bucketName).describe('The bucket.'),
  prefix: text(prefix).prefault(DEFAULT_PREFIX).describe("What comes before each stack's key."),
  region: text(regionName).optional().describe("The bucket's region; the lab's if left out."),
  kmsKey: kmsKey.describe("Encrypts state, in place of S3's own key."),
});

export const stateSection = z.union([stateByUrl, stateByParts]);

export type StateBucket = z.output<typeof stateByParts> & { readonly region: string };

export function toStateBucket(state: z.output<typeof stateSection>, region: string): StateBucket {
  return { ...state, region: ('region' in state && state.region) || region };
}
