import { CertRequest } from '@cdktf/provider-tls/lib/cert-request';
import { LocallySignedCert } from '@cdktf/provider-tls/lib/locally-signed-cert';
import { PrivateKey } from '@cdktf/provider-tls/lib/private-key';
import { SelfSignedCert } from '@cdktf/provider-tls/lib/self-signed-cert';
import { Construct } from 'constructs';
import type { Host } from '../lib/model/plan/types';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, addressOf, expr, forEachId } from './hcl';

export interface RegistryCertificateProps {
  /** The host that serves the registry. */
  readonly host: Host;
}

const TEN_YEARS_IN_HOURS = 87_600;

/** TLS for the lab's registry. The CA's key stays in state, and reaches no host. */
export class RegistryCertificate extends Construct {
  readonly ca: string;
  readonly certificate: string;
  readonly key: string;

  constructor(scope: Construct, id: string, { host }: RegistryCertificateProps) {
    super(scope, id);
    const keys = addBlock(PrivateKey, this, STATE_NAMES.registryKeys, {
      forEach: forEachId(['ca', 'server']),
      algorithm: 'ECDSA',
      ecdsaCurve: 'P256',
    });
    const keyOf = (name: string): string => expr(`${addressOf(keys)}["${name}"].private_key_pem`);
    this.key = keyOf('server');
    this.ca = addBlock(SelfSignedCert, this, 'registry_ca', {
      privateKeyPem: keyOf('ca'),
      subject: [{ commonName: 'hoplab registry CA' }],
      isCaCertificate: true,
      allowedUses: ['cert_signing'],
      validityPeriodHours: TEN_YEARS_IN_HOURS,
    }).certPem;
    const request = addBlock(CertRequest, this, 'registry_request', {
      privateKeyPem: this.key,
      subject: [{ commonName: 'hoplab registry' }],
      dnsNames: [host.fqdn],
    });
    this.certificate = addBlock(LocallySignedCert, this, 'registry_certificate', {
      certRequestPem: request.certRequestPem,
      caPrivateKeyPem: keyOf('ca'),
      caCertPem: this.ca,
      allowedUses: ['digital_signature', 'server_auth'],
      validityPeriodHours: TEN_YEARS_IN_HOURS,
    }).certPem;
  }
}
