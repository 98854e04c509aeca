/** What the destroy hooks keep in state. It holds no secret, and later releases must go on reading it. */
import type { Source } from '../../base/sources';
import type { PartOf, ProofOf } from '../enrolment';
import type { StackPart } from '../plan/names';
import type { ServerName } from '../settings/types';

/** All that it takes to call AWX. The destroy hooks keep a copy. */
export interface AwxAccess {
  /** With no API prefix and no trailing slash. */
  readonly url: string;
  readonly token: Source;
  readonly ca?: Source;
  /** The lab in whose OpenShift AWX runs, and through which it is called. */
  readonly inLab?: string;
}

/** Which objects in AWX are one tenant's. */
export interface AwxOwner {
  /** `<lab>--<tenant>`, the name of each of them. */
  readonly name: string;
  /** Tells this lab's objects from namesakes. */
  readonly mark: string;
}

/** What a destroy hook keeps in state. It holds no secret, and later releases must go on reading it. */
export interface AwxRegistration extends AwxOwner {
  readonly access: AwxAccess;
  readonly keep: boolean;
}

/** What a destroy hook keeps in state. It holds no secret, and later releases must go on reading it. */
export type Registration<N extends ServerName = ServerName> = ProofOf<N> & {
  readonly service: N;
  readonly lab: string;
  readonly name: string;
  readonly access: PartOf<N>['access'];
};

/** What the hook keeps in state. Later releases must go on reading it. */
export interface PreflightInput extends StackName {
  readonly protected: boolean;
}

export interface StackName {
  readonly lab: string;
  readonly part: StackPart;
}
