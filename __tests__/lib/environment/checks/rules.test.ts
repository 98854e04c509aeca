import { parseEnvironment } from '../../../../lib/environment';

/** The first rule is on line 8. */
function faultsOf(...rules) {
  const file = [
    'region: us-east-1',
    'allowFrom: 198.51.100.7',
    'tenants:',
    '  shop:',
    '    slot: 1',
    '    nodes: { web: { count: 2, groups: [front, edge] }, db: { sshPort: 2222 }, win: { os: windows } }',
    '    rules:',
    ...rules.map((rule) => `      - { ${rule} }`),
  ];
  try {
    parseEnvironment('dev', file.join('\n'), 'environments/dev.yaml');
    return [];
  } catch (error) {
    return error.problems.map(({ line, message, mend }) => `${line}: ${message} ${mend}`);
  }
}

const ports = (count) => `ports: [${Array.from({ length: count }, (_, index) => 8000 + index)}]`;
const callers = (...names) => names.map((name) => `from: ${name}, to: db, ports: [80]`);

test.each([
  [['from: web, to: db, ports: [9010-9000]'], /^8: This range ends before it starts. Write 9000-9010.$/],
  [['from: web, to: db, ports: [70000]'], /^8: Not a port or a range of ports. Write a port from 1 to 65535/],
  [['from: frnt, to: db, ports: [80]'], /^8: The tenant has no such node or group. Did you mean "front"/],
  [
    ['from: web, to: db, ports: [2000-3000]'],
    /^8: This opens 2222, the SSH port of db.* 2000-2221, 2223-3000.$/,
  ],
  [['from: web, to: win, ports: [5986]'], /^8: This opens 5986, the WinRM port of win/],
  [callers('web1', 'web', 'front', 'edge', 'all'), /^12: The rules now call web1 by 5 names/],
  [[`from: web1, to: db, ${ports(61)}`], /^7: .* 61 (in|e)gress rules, and AWS permits 60. .*Merge ports/],
])('%j is refused with its line and a remedy', (rules, fault) => {
  expect(faultsOf(...rules)).toEqual([expect.stringMatching(fault)]);
});

test.each([
  [callers('web1', 'web', 'front', 'edge')],
  [[`from: web1, to: db, ${ports(60)}`]],
  [['from: web, to: db, ports: [22]', 'from: web, to: db, ports: [2222], protocol: udp']],
])('case %# is just within the limits', (rules) => {
  expect(faultsOf(...rules)).toEqual([]);
});
