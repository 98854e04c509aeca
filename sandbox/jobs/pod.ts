import { randomInt } from 'node:crypto';
import { parse } from 'yaml';
import { InputError, messageOf } from '../../lib/base/errors';
import { isObject } from '../../lib/base/records';
import type { Launch } from './launch';

interface Container {
  readonly securityContext?: object;
  readonly [field: string]: unknown;
}

export interface Pod {
  readonly metadata: { readonly namespace: string; readonly [field: string]: unknown };
  readonly spec: {
    readonly containers: readonly Container[];
    readonly initContainers?: readonly Container[];
    readonly [field: string]: unknown;
  };
}

const WORKER_ARGS = ['ansible-runner', 'worker', '--private-data-dir=/runner'];
const JOB_LABEL = 'ansible_job';
/** AWX labels its pods with the UUID of its installation. */
const INSTALLATION = '00000000-0000-0000-0000-000000000000';

const AWAY_FROM_OTHER_JOBS = {
  labelSelector: { matchExpressions: [{ key: JOB_LABEL, operator: 'Exists' }] },
  topologyKey: 'kubernetes.io/hostname',
};

const DEFAULT_POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace: 'default', labels: { [JOB_LABEL]: '' } },
  spec: {
    serviceAccountName: 'default',
    automountServiceAccountToken: false,
    affinity: {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 100, podAffinityTerm: AWAY_FROM_OTHER_JOBS },
        ],
      },
    },
    containers: [{ name: 'worker', resources: { requests: { cpu: '250m', memory: '100Mi' } } }],
  },
};

/** Maps are merged, null keeps what is there, and all else replaces it, lists too. */
function merge(base: unknown, change: unknown): unknown {
  if (!isObject(base) || !isObject(change)) return change ?? base;
  const changed = Object.entries(change).map(([key, value]) => [key, merge(base[key], value)] as const);
  return { ...base, ...Object.fromEntries(changed) };
}

function parseOverride(text: string): object {
  let override: unknown;
  try {
    // PyYAML reads YAML 1.1, in which 0400 is octal and `no` is false.
    override = parse(text, { version: '1.1' }) ?? {};
  } catch (error) {
    throw new InputError(`The pod spec override is neither YAML nor JSON: ${messageOf(error)}`);
  }
  if (!isObject(override)) throw new InputError('The pod spec override must be a map.');
  return override;
}

/** The pod that AWX asks receptor for. */
export function jobPod(
  { jobId, podSpecOverride }: Pick<Launch, 'jobId' | 'podSpecOverride'>,
  image: string,
): Pod {
  const merged = merge(DEFAULT_POD, parseOverride(podSpecOverride)) as Pod;
  const { containers } = merged.spec;
  const [first, ...others] = Array.isArray(containers) ? (containers as unknown[]) : [];
  if (!isObject(first))
    throw new InputError('The pod spec override leaves spec.containers without a container.');
  return merge(merged, {
    metadata: {
      name: `automation-job-${jobId}`,
      labels: { 'ansible-awx': INSTALLATION, 'ansible-awx-job-id': String(jobId) },
    },
    spec: { containers: [{ ...first, image, args: WORKER_ARGS }, ...others] },
  }) as Pod;
}

export function randomUid(): number {
  return randomInt(1_000_000_000, 1_001_000_000);
}

/** Runs every container under one UID in group 0, as OpenShift does, whichever the pod asks for. */
export function withUid(pod: Pod, uid: number): Pod {
  const user = { runAsUser: uid, runAsGroup: 0 };
  const assign = (container: Container): unknown => merge(container, { securityContext: user });
  return merge(pod, {
    spec: {
      securityContext: { ...user, fsGroup: uid },
      containers: pod.spec.containers.map(assign),
      initContainers: pod.spec.initContainers?.map(assign),
    },
  }) as Pod;
}
