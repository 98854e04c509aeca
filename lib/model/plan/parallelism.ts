/** Each host's DNS record holds one of Terraform's ten slots for 15 s or more, while Route 53 takes it in. */
import type { Plan } from './types';

export const PARALLELISM_VARIABLE = 'CDKTF_TERRAFORM_PARALLELISM';
const MOST_HOSTS_FOR_TEN = 50;
/** The provider's polls of this many stay under Route 53's five calls a second. */
const RAISED = '30';

/** Nothing where Terraform's own default will do. */
export const parallelismFor = ({ hosts }: Plan): string | undefined =>
  Object.keys(hosts).length > MOST_HOSTS_FOR_TEN ? RAISED : undefined;

export function parallelismWarnings(plan: Plan): string[] {
  const raised = parallelismFor(plan);
  if (!raised || process.env[PARALLELISM_VARIABLE]) return [];
  const minutes = Math.ceil(Object.keys(plan.hosts).length / 10 / 4);
  return [
    `the DNS records of this many hosts take at least ${minutes} minutes to deploy, and as long to destroy. To make more at once, set ${PARALLELISM_VARIABLE}=${raised}.`,
  ];
}
