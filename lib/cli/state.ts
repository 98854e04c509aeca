import type { Command } from 'commander';
import { InputError } from '../base/errors';
import { signIn } from '../clients/aws/identity';
import { labNameOf } from '../environment/instance';
import { readLocks } from '../lab/state/locks';
import { statePlaceOf } from '../lab/state/place';
import { prepareBucket } from '../lab/state/prepare';
import { findSettings } from '../lab/state/settings';
import { noteUnfinishedRun } from '../lab/state/unfinished-run';
import { placeOfPlan } from '../model/stored/state-place';

export function addCommand(program: Command): void {
  const state = program.command('state').description("prepare a lab's state bucket, or release its lock");
  state
    .command('prepare')
    .description("make the bucket that the file's state key names: private, encrypted and versioned")
    .argument('<env>', 'the lab')
    .action(async (name: string) => {
      const environment = findSettings(name);
      const { role } = environment.aws;
      const place = placeOfPlan({ state: environment.state, role });
      if (place === 'local')
        throw new InputError(`${name} keeps its state locally. Add a line such as "state: s3://my-bucket".`);
      const { account } = await signIn(
        { lab: environment.name, region: place.region, role },
        environment.account,
      );
      console.log((await prepareBucket(place, account)).join('\n'));
    });
  state
    .command('unlock')
    .description('release the lock of a killed run. Never use it while that run may be alive')
    .argument('<env>', 'the lab')
    .action(async (name: string) => {
      const lab = labNameOf(name);
      const locks = await readLocks(lab, statePlaceOf(lab));
      if (locks.length > 0) noteUnfinishedRun(lab);
      for (const lock of locks) {
        await lock.release();
        console.log(`Released ${lock.stack}, which was locked by ${lock.holder}.`);
      }
      console.log(
        locks.length > 0
          ? `That run may have made things that state does not record. The next hoplab deploy or destroy in this folder removes them. To look now: npx hoplab sweep ${lab}`
          : `${lab} is not locked.`,
      );
    });
}
