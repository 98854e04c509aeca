# Copy this to .gitlab-ci.yml, in a project made by `hoplab init`, and add a nightly pipeline schedule.
# environments/dev.yaml needs `state: s3://<bucket>` and `admitRunner: true`.
# Set the CI/CD variables AWS_REGION and AWS_ROLE_ARN, a role that trusts GitLab's OIDC provider for this project,
# with the audience sts.amazonaws.com. Give it the policy that `npx hoplab doctor dev --policy --every-instance` prints,
# and no other. Whoever can push a branch can use that role: they can change these labs and read their state, which
# holds their keys.
stages: [lab, sweep]

variables:
  HOPLAB_ENV: dev
  HOPLAB_INSTANCE: $CI_COMMIT_REF_NAME # one lab for each branch
  TF_PLUGIN_CACHE_DIR: $CI_PROJECT_DIR/.hoplab/providers
  TERRAFORM_VERSION: 1.13.3

.lab:
  stage: lab
  image: node:22
  timeout: 55m
  interruptible: false
  resource_group: hoplab-dev-$CI_COMMIT_REF_SLUG # one run at a time for each lab
  id_tokens:
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  cache:
    key: { files: [package-lock.json] }
    paths: [.hoplab/providers]
  artifacts:
    when: always
    paths: [.hoplab/logs] # Terraform's full log
  before_script:
    - |
      (
        set -e
        cd "$(mktemp -d)"
        release="https://releases.hashicorp.com/terraform/$TERRAFORM_VERSION/terraform_$TERRAFORM_VERSION"
        curl -fsS --max-time 300 -O "${release}_linux_$(dpkg --print-architecture).zip" -O "${release}_SHA256SUMS"
        sha256sum --check --ignore-missing ./*_SHA256SUMS
        unzip -q ./*.zip terraform -d /usr/local/bin
      )
    - npm ci
    # The AWS SDK and Terraform both trade this file for the role's credentials.
    - export AWS_WEB_IDENTITY_TOKEN_FILE="$(mktemp)"
    - printf %s "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"

diff:
  extends: .lab
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
  # A merge request is compared with the lab of the branch that it would change.
  variables:
    HOPLAB_INSTANCE: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME
    TF_CLI_ARGS_plan: -lock=false # so that a diff never makes a deploy fail
  script:
    - npx hoplab check dev --json > check.json
    - stack=$(node -p 'require("./check.json").labs[0].stacks.find((name) => name.endsWith("_lab"))')
    - npx cdktf diff "$stack"

deploy:
  extends: .lab
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH
      when: manual
      allow_failure: true
  script:
    - npx hoplab doctor dev
    - npx hoplab deploy dev --yes

recreate:
  extends: .lab
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - npx hoplab recreate dev --junit report.xml
  artifacts:
    reports:
      junit: report.xml

# Removes the labs that have outlived their lifetime, such as those of deleted branches.
sweep:
  extends: .lab
  stage: sweep
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - npx hoplab sweep dev --expired --remove

destroy:
  extends: .lab
  rules:
    - if: $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
      when: manual
      allow_failure: true
  script:
    - npx hoplab destroy dev --yes
