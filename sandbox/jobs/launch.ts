/** What AWX knows when it starts a job in a container group. The AWX stand-in gives it to the job driver. */
export interface Launch {
  readonly jobId: number;
  /** YAML or JSON, as stored on the container group. */
  readonly podSpecOverride: string;
  /** The inputs of the group's bearer token credential. */
  readonly cluster: {
    readonly host: string;
    readonly bearer_token: string;
    readonly verify_ssl?: boolean;
    readonly ssl_ca_cert?: string;
  };
  /** The inputs of the machine credential. */
  readonly machine: {
    readonly username?: string;
    readonly ssh_key_data?: string;
    readonly password?: string;
  };
  /** In the form of Ansible's YAML inventory. */
  readonly inventory: object;
}
