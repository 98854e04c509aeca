/** A resource as Terraform's events name it. */
export function resourceAt(addr) {
  const [, resource_type, resource_name, key] = /^(\w+)\.(\w+)(?:\["(.*)"\])?$/.exec(addr);
  return { addr, module: '', resource_type, resource_name, resource_key: key ?? null };
}

export const change = (action, addr, more = {}) => ({
  resource: resourceAt(addr),
  action,
  isOwn: true,
  ...more,
});

export const host = (id) => `aws_instance.hosts["${id}"]`;

export const event = (type, addr, more = {}) => ({
  type,
  '@message': '',
  hook: { resource: resourceAt(addr), ...more },
});
