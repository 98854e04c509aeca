export function partitionOf(region: string): string {
  if (region.startsWith('us-gov-')) return 'aws-us-gov';
  if (region.startsWith('eusc-')) return 'aws-eusc';
  return region.startsWith('cn-') ? 'aws-cn' : 'aws';
}

/** The name that an interface endpoint's private DNS takes over. */
export function serviceHost(service: string, region: string): string {
  return `${service}.${region}.amazonaws.com${partitionOf(region) === 'aws-cn' ? '.cn' : ''}`;
}

/** Route 53 has one address in each partition. `region` is the one that calls to it are signed for. */
export function route53Endpoint(region: string): { url: string; region: string } {
  const partition = partitionOf(region);
  if (partition === 'aws-cn') return { url: 'https://route53.amazonaws.com.cn', region: 'cn-northwest-1' };
  if (partition === 'aws-us-gov')
    return { url: 'https://route53.us-gov.amazonaws.com', region: 'us-gov-west-1' };
  return { url: 'https://route53.amazonaws.com', region: 'us-east-1' };
}
