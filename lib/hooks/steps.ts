import { configureProxy } from '../configure/proxy';
import type { Log } from '../configure/session';
import { configureTenant } from '../configure/tenant';
import type { Lab } from '../manifest/types';
import { runVerify } from '../verify/run';

const VERIFY_WAIT_MS = 60_000;

/** What Terraform runs during an apply. Each gets its own part of the lab. */
export const STEPS = {
  'configure-proxy': configureProxy,
  'configure-tenant': async (lab: Lab, log: Log): Promise<void> => {
    for (const tenant of Object.keys(lab.manifest.plan.tenants)) await configureTenant(lab, tenant, log);
  },
  verify: (lab: Lab): Promise<void> => runVerify(lab, { format: 'plain', waitMs: VERIFY_WAIT_MS }),
};

export type StepName = keyof typeof STEPS;
