import { allowedDomain } from '../../../../../lib/model/settings/schema/domains';

test.each([
  ['Example.COM.', 'example.com'],
  ['*.example.com', '.example.com'],
  ['.example.com', '.example.com'],
  ['https://example.com/', 'example.com'],
  ['bücher.example', 'xn--bcher-kva.example'],
])('reads %s as %s', (typed, entry) => {
  expect(allowedDomain(typed)).toBe(entry);
});

test.each([
  ['.', 'every site'],
  ['*', 'every site'],
  ['192.0.2.1', 'IP address'],
  ['0xc0.0.2.1', 'IP address'],
  ['2001:db8::1', 'IP address'],
  ['example.com:8443', 'no port'],
  ['https://example.com/simple', 'not paths'],
  ['https://me:secret@example.com', 'password'],
  ['a.com b.com', 'Not a domain'],
  ['a.com\nb.com', 'Not a domain'],
  ['a.*.com', 'Not a domain'],
  ['', 'Not a domain'],
])('refuses %j', (typed, words) => {
  expect(allowedDomain(typed)).toMatchObject({ message: expect.stringContaining(words) });
});
