region: us-east-1
allowFrom: [198.51.100.0/24]
proxy:
  auth: true
  allow: [example.com]
mirror: {}
cluster:
  egressFrom: [198.51.100.20]
awx:
  url: https://awx.example.com
puppet:
  server: puppet.example.com
  puppetdb: puppetdb.example.com
  facts: { team: platform }
octopus:
  url: https://octopus.example.com
  environments: [Development]
  roles: [lab]
tenants:
  org1:
    slot: 1
    jumphosts: 2
    nodes:
      web1: { sshPort: 2222, puppet: { role: web, facts: { tier: front } } }
  org2:
    slot: 2
    jumphosts: 1
    nodes:
      db1: {}
