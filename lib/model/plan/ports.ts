import { mapValues } from 'es-toolkit';
import { SERVER_MODELS } from '../enrolment';

export const SSH_PORT = 22;
export const DNS_PORT = 53;
export const HTTP_PORT = 80;
export const HTTPS_PORT = 443;
export const PROXY_PORT = 3128;
export const REGISTRY_PORT = 5000;
export const WINRM_HTTP_PORT = 5985;
export const WINRM_HTTPS_PORT = 5986;
export const KUBERNETES_PORT = 6443;

/**
 * Behind PrivateLink, squid sees no client's address, and agents send no password. So each service gets a port of
 * squid that leads to it alone, and security groups open that port only to the tenants that have enrolled nodes.
 */
export const SERVICE_PROXY_PORTS = mapValues(SERVER_MODELS, ({ proxyPort }) => proxyPort);
