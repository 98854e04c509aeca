/** Terraform works on ten resources at a time, and a host holds its slot for 10 s or more while AWS starts it. */
import { clamp } from 'es-toolkit';
import { isEnrolled } from '../enrolment';
import type { Plan } from './types';

export const PARALLELISM_VARIABLE = 'CDKTF_TERRAFORM_PARALLELISM';
const TERRAFORMS_OWN = 10;
/** EC2 starts two instances a second for an account, so more slots than this would only wait for their turn. */
const MOST = 64;
/** For what is made beside the hosts. */
const SPARE = 10;
/** Each step is a Node.js process, and half of the machine's memory is left to Terraform and its providers. */
const BYTES_PER_STEP = 2 * 128 * 2 ** 20;
/** More at once would only queue in Puppet Server and Octopus. */
const MOST_STEPS = 30;
const MOST_HOSTS_FOR_TEN = 50;

/** Enough slots for all hosts in one wave, as far as AWS and a machine with `memory` bytes can take them. */
export function parallelismFor({ hosts, tenants }: Plan, memory: number): number {
  const all = Object.values(hosts);
  // An enrolled node has a destroy hook for each of its servers.
  const steps = Math.max(Object.keys(tenants).length, 2 * all.filter(isEnrolled).length);
  const affordable = clamp(Math.floor(memory / BYTES_PER_STEP), TERRAFORMS_OWN, MOST_STEPS);
  return Math.min(all.length + SPARE, steps > affordable ? affordable : MOST);
}

export function parallelismWarnings({ hosts }: Plan): string[] {
  if (Object.keys(hosts).length <= MOST_HOSTS_FOR_TEN || process.env[PARALLELISM_VARIABLE]) return [];
  return [
    `cdktf starts only ten hosts at a time. Use hoplab deploy, or set ${PARALLELISM_VARIABLE}=${MOST_STEPS}.`,
  ];
}
