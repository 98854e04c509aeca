import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { makeProject, ROOT, succeeds } from '../../support/project';

/** A project with a copy of environments/shop.yaml and its playbook. Its commands have only the printed IAM policy. */
export function shopProject() {
  const project = makeProject('shop', { confined: true });
  const text = readFileSync(join(ROOT, 'environments', 'shop.yaml'), 'utf8');
  cpSync(join(ROOT, 'environments', 'shop'), join(project.cwd, 'environments', 'shop'), { recursive: true });
  const edit = (name, change) => {
    const file = join(project.cwd, 'environments', 'shop', name);
    writeFileSync(file, change(readFileSync(file, 'utf8')));
  };
  return { project, text, settings: parse(text), edit };
}

/** For a deployed shop. */
export function servingTests(project) {
  test("each web node serves db's data by way of app, and cannot reach db itself", () => {
    project.on('shop/db', 'echo samovar >>/srv/data/products');
    const script = `curl -fsS localhost:8080; curl -fsS app.shop:8000; getent hosts db db.shop | wc -l
      timeout 2 bash -c ': </dev/tcp/db/5432' || echo "db: $?"`;
    for (const web of ['shop/web1', 'shop/web2']) {
      expect(succeeds(project.ssh(web, script)).stdout).toMatch(
        /^<h1>Shop 1\.4<\/h1>.*<li>samovar<\/li><\/ul>\n\[.*"samovar"\]2\ndb: 124\n$/,
      );
    }
  });

  test('a stopped service fails verify at its node alone, in the report, the JSON and the JUnit file', () => {
    project.on('shop/web2', 'systemctl stop shop');
    const { status, stdout, output } = project.hoplab('verify', 'shop', '--json', '--junit', 'verify.xml');
    project.on('shop/web2', 'systemctl start shop');
    const { findings } = JSON.parse(stdout);
    const named = (wanted) =>
      findings.filter((each) => each.status === wanted).map(({ place, check }) => `${place}: ${check}`);
    expect([status, named('failed'), named('skipped')]).toEqual([1, ['shop/web2: check site'], []]);
    expect(named('passed')).toEqual(
      expect.arrayContaining(['shop/web1: check site', 'shop/app: check database', 'shop/db: check disk']),
    );
    expect(output).toContain('Look at: shop/web2.');
    expect(readFileSync(join(project.cwd, 'verify.xml'), 'utf8')).toMatch(
      /<testcase classname="shop.shop\/web2" name="check site"[^>]*>\s*<failure message="http:\/\/localhost:8080\/ gave no answer"/,
    );
  });
}
