import { packageText } from '../../base/package-files';
import { call, lines } from '../../hosts/shell/script';
import { clusterDomain } from '../../model/plan/cluster';
import { layoutOf } from '../../model/plan/layout';
import { route53Endpoint } from '../../model/plan/partition';
import type { DeployedLab } from '../../model/stored/manifest';
import type { RunFiles } from './runs';
import { openshiftOf } from './settings';

/** What run.sh needs to write the record `*.apps`. Only a disconnected cluster cannot do that itself. */
export function appsRecordFiles(lab: DeployedLab): RunFiles {
  const { plan, vpcId } = lab.manifest;
  if (layoutOf(plan).hasInternet) return {};
  const { url, region } = route53Endpoint(plan.region);
  const settings = call('set', '--', clusterDomain(openshiftOf(lab)), vpcId, url, region);
  return { 'apps-record.sh': lines([settings, packageText('lib/operations/openshift/apps-record.sh')]) };
}
