import { App } from 'cdktf';
import { loadEnvironments } from './lib/environment';
import { reportError } from './lib/errors';
import { makePrivateFolder, privatePath } from './lib/private-files';
import { addLab } from './stacks';

try {
  const environments = loadEnvironments();
  // Terraform would make it readable by everyone.
  makePrivateFolder(privatePath('state'));
  const app = new App();
  for (const environment of environments) addLab(app, environment);
  app.synth();
} catch (error) {
  process.exitCode = reportError(error);
}
