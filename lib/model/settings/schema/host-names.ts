import { matching, set, text, type TextRule } from './fields';

const NAME = /^[A-Za-z0-9_][\w-]{0,62}$/;

/** One of the names under `from`, `to` or `hosts`. A later check says whether the tenant has it. */
const hostName: TextRule = (typed) => {
  const name = typed.trim();
  if (NAME.test(name)) return name;
  const [, tenant, own] = /^([\w-]+)\/([\w-]+)$/.exec(name) ?? [];
  return {
    message: 'Not the name of a node or a group.',
    mend: own
      ? `Inside the section of ${tenant}, write "${own}". A tenant cannot name another tenant's nodes.`
      : 'Write one name, "all", or a list such as [web, db1].',
  };
};

export const hostNames = set(text(hostName), { min: 1 });

export const groupNames = set(
  text(matching(NAME, 'Not the name of a group.', 'Use up to 63 letters, digits, "_" and "-".')),
);
