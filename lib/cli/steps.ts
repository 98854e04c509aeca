import { json } from 'node:stream/consumers';
import { admitted } from '../lab/access/admission';
import type { EnrolInput, SharedSetupInput, TenantSetupInput } from '../model/steps/inputs';
import type { DialLab } from '../model/steps/lab';
import type { StepName } from '../model/steps/names';
import type { DeployedLab } from '../model/stored/manifest';
import type { AddressQuery, FactsQuery, StateQuery } from '../model/stored/queries';
import { configureSharedHost } from '../operations/configure/shared-host';
import { configureTenant } from '../operations/configure/tenant';
import { checkAwx, removeFromAwx, syncAwx } from '../operations/container-groups/awx/steps';
import { labFacts } from '../operations/container-groups/lab-facts';
import { deliverUnlockedKeys } from '../operations/container-groups/unlocked-keys';
import { checkOutsideServers, checkServers } from '../operations/enrol/check-servers';
import { deregister } from '../operations/enrol/deregister';
import { enrol } from '../operations/enrol/enrol';
import { forgetHosts, forgetStack, forgetTenants, noteDestroy } from '../operations/forget';
import { refuseWhileClusterLives } from '../operations/openshift/living-clusters';
import { serveTerraformProxy } from '../operations/openshift/terraform-proxy';
import { checkState } from '../operations/preflight/check-state';
import { preflight } from '../operations/preflight/destroy';
import { newAddress } from '../operations/preflight/new-address';
import { refuseWhileVpcBlocked } from '../operations/sweep/blockers';
import { runVerify } from '../operations/verify/run';
import { readRegistration, takeStepInput } from './step-input';

const VERIFY_WAIT_MS = 60_000;
const log = console.error;

/** A step that dials the lab. */
function onLab<Input extends DialLab>(step: (input: Input) => Promise<void>): () => Promise<void> {
  return () => {
    const input = takeStepInput<Input>();
    return admitted(input, () => step(input));
  };
}

/** A program for an `external` data source, whose query is JSON under the key `json`. */
function asDataSource<Query>(read: (query: Query) => Promise<object>): () => Promise<void> {
  return async () => {
    const query = (await json(process.stdin)) as { json: string };
    console.log(JSON.stringify(await read(JSON.parse(query.json) as Query)));
  };
}

/** What Terraform runs. Each gets its own part of the lab. */
export const STEPS: Record<StepName, () => Promise<void> | void> = {
  'configure-shared': onLab((input: SharedSetupInput) => configureSharedHost(input, input.host, log)),
  'configure-tenant': onLab((input: TenantSetupInput) => configureTenant(input, input.tenant, log)),
  'check-outside-servers': () => checkOutsideServers(takeStepInput()),
  'check-servers': onLab(checkServers),
  enrol: onLab((input: EnrolInput) => enrol(input, log)),
  verify: onLab((lab: DeployedLab) => runVerify(lab, { format: 'plain', waitMs: VERIFY_WAIT_MS })),
  preflight: () => preflight(readRegistration()),
  'name-blockers': () => refuseWhileVpcBlocked(readRegistration()),
  deregister: async () => log(await deregister(readRegistration())),
  guard: () => refuseWhileClusterLives(readRegistration()),
  'read-lab': asDataSource(async (query: FactsQuery) => ({ json: JSON.stringify(await labFacts(query)) })),
  'proxy-api': () => serveTerraformProxy(readRegistration()),
  'check-state': asDataSource((query: StateQuery) => checkState(query)),
  'new-address': asDataSource((query: AddressQuery) => newAddress(query)),
  'forget-tenants': () => forgetTenants(takeStepInput()),
  'forget-hosts': () => forgetHosts(takeStepInput()),
  'note-destroy': () => noteDestroy(readRegistration()),
  'forget-stack': () => forgetStack(readRegistration()),
  'unlock-keys': () => deliverUnlockedKeys(takeStepInput(), log),
  'check-awx': () => checkAwx(takeStepInput()),
  'sync-awx': () => syncAwx(takeStepInput(), log),
  'remove-from-awx': () => removeFromAwx(readRegistration(), log),
};
