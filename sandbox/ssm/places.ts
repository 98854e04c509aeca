import { packagePath } from '../../lib/base/package-files';
import { INTERNET } from '../addresses';

/** Where the operator calls the stand-in for Session Manager. */
export const SSM_ENDPOINT = `http://${INTERNET.aws}:4567`;
/** Holds the stand-in for session-manager-plugin, and nothing else. */
export const PLUGIN_FOLDER = packagePath('sandbox/ssm/bin');
