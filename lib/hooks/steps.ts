import { configureProxy } from '../configure/proxy';
import { configureTenant } from '../configure/tenant';
import { checkServers } from '../enrol/check-servers';
import { deregister, type Registration, REGISTRATION_VARIABLE } from '../enrol/deregister';
import { enrol, type EnrolInput } from '../enrol/enrol';
import { runVerify } from '../verify/run';
import { takeStepInput } from './input';

const VERIFY_WAIT_MS = 60_000;
const log = console.error;

/** What Terraform runs. Each gets its own part of the lab. */
export const STEPS = {
  'configure-proxy': (): Promise<void> => configureProxy(takeStepInput(), log),
  'configure-tenant': async (): Promise<void> => {
    const lab = takeStepInput();
    for (const tenant of Object.keys(lab.manifest.plan.tenants)) await configureTenant(lab, tenant, log);
  },
  'check-servers': (): Promise<void> => checkServers(takeStepInput()),
  enrol: (): Promise<void> => enrol(takeStepInput() as EnrolInput, log),
  verify: (): Promise<void> => runVerify(takeStepInput(), { format: 'plain', waitMs: VERIFY_WAIT_MS }),
  deregister: async (): Promise<void> =>
    log(await deregister(JSON.parse(process.env[REGISTRATION_VARIABLE] ?? '') as Registration)),
};

export type StepName = keyof typeof STEPS;
