/** TCP only, as a forward carries nothing else, and no DNS, which here does not know the hosts. */
export function krb5Conf(realm: string, port: number): string {
  return `[libdefaults]
  default_realm = ${realm}
  udp_preference_limit = 1
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false

[realms]
  ${realm} = {
    kdc = 127.0.0.1:${port}
  }
`;
}
