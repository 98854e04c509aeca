#!/usr/bin/env node
// npm has one `bin` for the checkout and for the package. The package has no TypeScript, and the checkout needs no build.
if (require('node:fs').existsSync(`${__dirname}/cli.ts`)) import('tsx').then(() => require('./cli.ts'));
else require('../dist/scripts/hoplab.js');
