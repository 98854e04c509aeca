/** Values whose form AWS dictates. */
import { isIPv4 } from 'node:net';
import { closest } from '../../../base/suggest';
import { matching, type TextRule } from './fields';
import { freeText } from './free-text';

// Only for suggestions: any well-formed region passes, so that a new one needs no release.
const COMMON_REGIONS = `us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1 eu-west-1 eu-west-2
  eu-west-3 eu-central-1 eu-north-1 eu-south-1 ap-south-1 ap-northeast-1 ap-northeast-2 ap-southeast-1
  ap-southeast-2`.split(/\s+/);

const REGION =
  /^(af|ap|ca|cn|eu|eusc-de|il|me|mx|sa|us|us-gov)-(central|east|west|(north|south)(east|west)?)-\d$/;
const TAG_TEXT = /^[\p{L}\p{N} _.:/=+@-]*$/u;

export const regionName: TextRule = (typed) => {
  const region = typed.trim().toLowerCase();
  if (REGION.test(region)) return region;
  const match = closest(region, COMMON_REGIONS);
  return {
    message: 'Not an AWS region.',
    mend: match ? `Did you mean "${match}"?` : 'Name one like us-east-1.',
  };
};

export const zoneName = matching(
  /^[a-z]+(-[a-z]+)+-\d[a-z]$/,
  'Not the name of an availability zone.',
  'Write the region and a letter, like us-east-1a.',
);

export const instanceType = matching(
  /^[a-z][a-z0-9-]*\.(nano|micro|small|medium|large|\d*xlarge|metal(-\d+xl)?)$/,
  'Not an EC2 instance type.',
  'Write a family and a size in lower case, like t3.micro or m7i.2xlarge.',
);

export const bucketName: TextRule = (typed) => {
  const wellFormed = /^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(typed);
  if (wellFormed && !typed.includes('..') && !isIPv4(typed)) return typed;
  return {
    message: 'Not the name of a bucket.',
    mend: 'Write the name alone, without s3:// or a path: 3 to 63 lower-case letters, digits, dots and hyphens.',
  };
};

export const tagKey: TextRule = (typed) => {
  if (typed === 'Name' || /^(aws|hoplab):/i.test(typed)) {
    return {
      message: 'Name, and keys that start with aws: or hoplab:, are reserved.',
      mend: 'Use another key.',
    };
  }
  return typed.trim() === '' ? { message: 'A tag needs a key.', mend: 'Give it one.' } : tagText(128)(typed);
};

export const tagValue = tagText(256);

function tagText(maxLength: number): TextRule {
  return (typed) => {
    if (typed.length > maxLength) {
      return { message: `This has ${typed.length} characters.`, mend: `Shorten it to AWS's ${maxLength}.` };
    }
    if (TAG_TEXT.test(typed.normalize('NFC'))) return typed.trim() === '' ? typed : freeText(typed);
    return {
      message: 'Some AWS services refuse this in a tag.',
      mend: 'Use only letters, digits, spaces and the signs in "_.:/=+-@".',
    };
  };
}
