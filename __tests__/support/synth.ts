import { Testing } from 'cdktf';
import { parseEnvironment } from '../../lib/environment';
import { addLab } from '../../stacks';
import { yamlOf } from './plans';

/** The Terraform JSON of both stacks. */
export function synth(settings = {}, name = 'dev') {
  const stacks = addLab(Testing.app(), parseEnvironment(name, yamlOf(settings)));
  return {
    lab: JSON.parse(Testing.synth(stacks.lab)),
    cluster: JSON.parse(Testing.synth(stacks.cluster)),
  };
}
