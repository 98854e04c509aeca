import { reportError } from '../lib/errors';
import { benchCertificates } from './certificates';
import { formatComparison } from './compare';
import { benchPlan } from './plan';

try {
  for (const bench of [benchCertificates, benchPlan]) console.log(formatComparison(bench()));
} catch (error) {
  process.exitCode = reportError(error);
}
