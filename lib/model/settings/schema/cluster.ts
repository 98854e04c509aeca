import type { z } from 'zod';
import { withPlainServer } from './domains';
import { flag, integer, list, matching, section, text, type TextRule } from './fields';
import { freeText, oneLine } from './free-text';
import { callerRange } from './ranges';
import { webAddress } from './servers';
import { secretSource, source } from './source';

/** It has all that the tunnel needs. AWX's own default is the tag `latest`, so a node may pull both. */
const TUNNEL_IMAGE = 'quay.io/ansible/awx-ee:24.6.1';

export const imageName = withPlainServer(
  matching(
    /^(?!.*\/\/)[a-z0-9][\w.:/-]*(@sha256:[0-9a-f]{64})?$/,
    'Not the name of an image.',
    `Write one such as ${TUNNEL_IMAGE}.`,
  ),
);

/** A pod with no privileges cannot listen below 1024, and a socket's path has at most 107 bytes. */
const socks: TextRule = (typed) => {
  const value = typed.trim().replace(/^(127\.0\.0\.1|localhost):/, '');
  const isPort = /^[1-9]\d+$/.test(value) && Number(value) >= 1024 && Number(value) <= 65535;
  if (isPort || (/^(\/[\w.-]+)+$/.test(value) && value.length <= 107)) return value;
  return {
    message: 'Neither a port that a pod can listen on, nor a plain absolute path.',
    mend: 'Write a port from 1024 to 65535, or a path such as /tmp/socks.sock.',
  };
};

const cpu = matching(
  /^([1-9]\d*m|\d+(\.\d{1,3})?)$/,
  'Not an amount of CPU.',
  'Write cores, such as 8 or 1500m.',
);
const memory = matching(/^[1-9]\d*[MGT]i?$/, 'Not an amount of memory.', 'Write it as 8Gi or 512Mi.');

const quotaSection = section({
  pods: integer(1, 10_000).prefault(20).describe('How many jobs may run at once.'),
  cpu: text<string, string | number>(cpu)
    .prefault('8')
    .describe("The sum of the pods' CPU requests.")
    .meta({ type: ['string', 'number'] }),
  memory: text(memory).prefault('8Gi').describe("The sum of the pods' memory requests."),
});

const tunnelSection = section({
  image: text(imageName).prefault(TUNNEL_IMAGE).describe('An image with python3 and ssh.'),
  socks: text<string, string | number>(socks)
    .transform((value) => (value.startsWith('/') ? value : Number(value)))
    .prefault('1234')
    .describe('The port of SOCKS5 on 127.0.0.1 in a job, or the path of a Unix socket.')
    .meta({ type: ['string', 'integer'] }),
});

const url = text(webAddress({ anyPort: true }));

export const organizationName = text(oneLine(512));

export const clusterSection = section({
  context: text(freeText).optional().describe('A context of KUBECONFIG; the current one if left out.'),
  api: url.optional().describe("The API's URL, as in that context. viaProxy needs it."),
  viaProxy: flag.prefault(false).describe("Whether Terraform calls the API through the lab's proxy."),
  egressFrom: list(text(callerRange), { max: 60 })
    .prefault([])
    .describe("The cluster's public addresses, from which jobs may reach the first hops."),
  quota: quotaSection.prefault({}).describe('The quota of each namespace.'),
  pullSecrets: list(source).prefault([]).describe("Registry logins for job pods, in Docker's JSON format."),
  eeCredentials: flag
    .prefault(false)
    .describe('Whether AWX may use an execution environment that has a registry credential.'),
  tunnel: tunnelSection.prefault({}).describe("The container that holds a job's tunnel."),
});

export const awxSection = section({
  // People copy the address from the API browser too.
  url: url
    .transform((address) => address.replace(/\/api(\/controller)?(\/v2)?$/, ''))
    .describe("The https URL of AWX, or of AAP's gateway."),
  token: secretSource.prefault({ variable: 'AWX_TOKEN' }).describe("Where a superuser's token is kept."),
  ca: source.optional().describe('A private CA bundle for the url.'),
  organization: organizationName
    .optional()
    .describe("The organization of all tenants; each one's name if left out."),
  clusterUrl: url.optional().describe("The cluster's API as AWX reaches it, if not as you do."),
  clusterCa: source.optional().describe("The CA of the API's certificate, if it is not the cluster's own."),
  keep: flag
    .prefault(false)
    .describe('Whether a destroy leaves the objects in AWX, for the next deploy to update.'),
});

export type ClusterSettings = z.output<typeof clusterSection>;
export type AwxSettings = z.output<typeof awxSection>;
