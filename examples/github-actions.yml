# Copy this to .github/workflows/labs.yml, in a project made by `hoplab init`.
# environments/dev.yaml needs `state: s3://<bucket>` and `admitRunner: true`.
# Set the repository's variables AWS_REGION and AWS_ROLE, a role that trusts GitHub's OIDC provider for this
# repository. Give it the policy that `npx hoplab doctor dev --policy --every-instance` prints, and no other.
# Whoever can push a branch can use that role: they can change these labs and read their state, which holds their keys.
name: labs

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
    inputs:
      action:
        description: What to do with the chosen branch's lab
        type: choice
        options: [deploy, recreate, destroy]
  delete:

permissions: {}

jobs:
  lab:
    # A fork gets no OIDC token, and a tag has no lab.
    if: >-
      (github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)
      && (github.event_name != 'delete' || github.event.ref_type == 'branch')
    runs-on: ubuntu-24.04
    timeout-minutes: 55 # the role's session lasts an hour
    permissions:
      contents: read
      id-token: write
    # One run at a time for each lab. A diff has a queue of its own, lest it displace a waiting deploy.
    concurrency:
      group: >-
        hoplab-dev-${{ github.event_name == 'delete' && github.event.ref || github.ref_name }}
      cancel-in-progress: false
    env:
      HOPLAB_ENV: dev
      # One lab for each branch. A pull request is compared with the lab of the branch that it would change.
      HOPLAB_INSTANCE: ${{ github.event_name == 'delete' && github.event.ref || github.base_ref || github.ref_name }}
      ACTION: >-
        ${{ inputs.action
        || github.event_name == 'pull_request' && 'diff'
        || github.event_name == 'schedule' && 'recreate'
        || github.event_name == 'delete' && 'destroy'
        || 'deploy' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Keep Terraform's providers
        uses: actions/cache@v4
        with:
          path: ~/.terraform.d/plugin-cache
          key: providers-${{ env.ACTION }}-${{ hashFiles('package-lock.json') }}
      # Before the credentials, so that no install script is handed them.
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}

      - name: Diff
        if: env.ACTION == 'diff'
        shell: bash
        env:
          TF_CLI_ARGS_plan: -lock=false # so that a diff never makes a deploy fail
        run: |
          stack=$(npx hoplab check dev --json | jq -er '.labs[0].stacks[] | select(endswith("_lab"))')
          npx cdktf diff "$stack"

      - name: Deploy
        if: env.ACTION == 'deploy'
        run: |
          npx hoplab doctor dev
          npx hoplab deploy dev --yes

      - name: Recreate
        if: env.ACTION == 'recreate'
        run: npx hoplab recreate dev --junit report.xml
      - name: Keep the report
        if: ${{ !cancelled() && env.ACTION == 'recreate' }}
        uses: actions/upload-artifact@v4
        with:
          name: junit
          path: report.xml
      - name: Remove the labs that have outlived their lifetime
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: npx hoplab sweep dev --expired --remove

      - name: Destroy
        if: env.ACTION == 'destroy'
        run: npx hoplab destroy dev --yes

      - name: Keep Terraform's log
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: terraform-log
          path: .hoplab/logs/**/*.log
          include-hidden-files: true
