# yaml-language-server: $schema=../environment.schema.json
region: us-east-1
cidr: 10.0.0.0/16
domain: lab.internal
allowFrom: [198.51.100.0/24] # who may reach a first hop: put your own address here
proxy:
  allow: [.quay.io, example.com]
cluster: # from KUBECONFIG; leave the key out for a lab with no namespaces
  egressFrom: [198.51.100.20] # where its jobs come from
awx: # this, puppet and octopus name the sandbox's servers: put in your own, or leave them out
  url: https://awx.example.com
puppet:
  server: puppet.example.com
  puppetdb: puppetdb.example.com
octopus:
  url: https://octopus.example.com
  environments: [Development]
  roles: [lab]
  waitForHealth: true
tenants:
  org1:
    slot: 1 # fixes the tenant's addresses for life
    jumphosts: 5
    nodes:
      web1: { sshPort: 2222 }
    provision: # your own playbooks and scripts, relative to this file
      - playbook: lab/motd.yml
    checks: # and your own checks, which verify makes
      motd: { run: grep Welcome /etc/motd }
  org2:
    slot: 2
    jumphosts: 1
    nodes:
      db1: {}
