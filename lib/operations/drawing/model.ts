import type { Finding } from '../../lab/findings';
import type { Plan } from '../../model/plan/types';
import { areasOf } from './areas';
import { arrowsOf } from './arrows';
import { marksOf } from './marks';
import type { Drawing } from './types';

/** The picture of a lab, with verify's marks if there are findings. */
export function drawingOf(plan: Plan, findings?: readonly Finding[]): Drawing {
  const marks = marksOf(plan, findings);
  return {
    title: `${plan.lab}: ${plan.cidr} in ${plan.region}, names under ${plan.dnsZone}`,
    areas: areasOf(plan, marks),
    ...arrowsOf(plan, marks),
    results: marks.results,
  };
}
