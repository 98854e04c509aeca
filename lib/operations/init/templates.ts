/** A new project's files. They are text here, because npm renames or drops a packed .gitignore and .npmrc. */
export const asJson = (value: unknown, indent = '  '): string => `${JSON.stringify(value, null, indent)}\n`;

export const MAIN = `import { synthesize } from 'hoplab';

// Two stacks for each file in environments/. To add resources to them, see node_modules/hoplab/docs/package.md.
synthesize();
`;

export const ENVIRONMENT = `# yaml-language-server: $schema=../node_modules/hoplab/environment.schema.json
region: us-east-1
admitRunner: true # SSH is open only to the address of a deploy, a destroy or a hoplab command, while it runs
# allowFrom: [198.51.100.7] # your own address, for stock ssh and Ansible
# state: s3://my-bucket # for pipelines and teams; make it with: npx hoplab state prepare dev
tenants:
  team1:
    slot: 1 # fixes the tenant's addresses for life
    nodes:
      web1: {}
`;

export const cdktfJson = (name: string, isModule: boolean): string =>
  asJson({
    language: 'typescript',
    app: `node ${isModule ? '--import tsx' : '--require tsx/cjs'} main.ts`,
    projectId: name,
    sendCrashReports: 'false',
    terraformProviders: [],
    terraformModules: [],
  });

export const TSCONFIG = asJson({
  compilerOptions: {
    target: 'es2023',
    module: 'nodenext',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ['*.ts'],
});

export const IGNORED = ['node_modules/', 'cdktf.out/', '.hoplab/', '*.tfstate*', 'pull-secret.json'];

export const readme = (name: string): string => `# ${name}

Private AWS labs, one for each file in \`environments/\`. They need Node.js 20.19, Terraform 1.10 or later, and AWS
credentials.

\`\`\`sh
npm install
npx hoplab check dev        # errors, or the lab and its cost
npx hoplab deploy dev       # shows the plan, and asks before it builds
npx hoplab verify dev
npx hoplab destroy dev
\`\`\`

Unless the file names a bucket, state is in \`.hoplab/\`. It holds the lab's private keys: keep it out of git, and keep
it until the lab is destroyed.

hoplab's manual is in \`node_modules/hoplab/docs/\`, and pipelines to copy are in \`node_modules/hoplab/examples/\`.
`;
