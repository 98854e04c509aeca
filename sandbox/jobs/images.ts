/** Stands in for AWX's default execution environment, under its name. */
export const STOCK_IMAGE = 'quay.io/ansible/awx-ee:24.6.1';
/** The stock image with ncat, socat, connect-proxy and curl. */
export const FULL_IMAGE = 'example.com/ee/full:1';
export const PAUSE_IMAGE = 'example.com/pause:1';
