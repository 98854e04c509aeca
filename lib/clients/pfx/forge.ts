/* eslint-disable @typescript-eslint/no-require-imports -- node-forge has no types for its single modules */
import type Forge from 'node-forge';

// The package's index would also load TLS, SSH and the rest, on every plan.
require('node-forge/lib/pkcs12');

export const forge = require('node-forge/lib/forge') as typeof Forge;
