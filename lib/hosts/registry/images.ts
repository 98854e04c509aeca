/** A full image name, taken apart. */
export interface ImageName {
  readonly registry: string;
  /** Also its path in the lab's registry. */
  readonly repository: string;
  /** A tag or a digest. */
  readonly reference: string;
}

export function parseImage(image: string): ImageName {
  const [, registry = '', path = '', reference = 'latest'] =
    /^([^/]+)\/([^:@]+)(?:[:@](.+))?$/.exec(image) ?? [];
  // Clients ask for Docker Hub's own images under library/.
  const repository = registry === 'docker.io' && !path.includes('/') ? `library/${path}` : path;
  return { registry, repository, reference };
}

/** All that follows the registry's name, in the source and in the copy alike. */
export function pathOf({ repository, reference }: ImageName): string {
  return `${repository}${reference.includes(':') ? '@' : ':'}${reference}`;
}
