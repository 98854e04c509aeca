// Apart from their servers, so that `sandbox exec` need not load those.

/** A superuser's. */
export const AWX_TOKEN = 'hoplabSandboxAdminToken0000000';
export const OCTOPUS_API_KEY = 'API-HOPLABSANDBOX0000000000000000';
export const REGISTRY_USER = 'mirror';
export const REGISTRY_PASSWORD = 'hoplabSandboxRegistryPassword';
