# yaml-language-server: $schema=../environment.schema.json
# A shop in three tiers: web may call app, app may call db, and nothing else.
region: us-east-1
allowFrom: [198.51.100.0/24] # who may reach a first hop: put your own address here
puppet: # the sandbox's servers: put in your own, or leave this and the check "settled" out
  server: puppet.example.com
  puppetdb: puppetdb.example.com
tenants:
  shop:
    slot: 1
    jumphosts: 2
    nodes:
      web: # web1 and web2, in the group web
        count: 2
        vars: { tier: web, listen: 8080, upstream: 'app:8000' }
        tags: { tier: web }
      app:
        groups: [back]
        vars: { tier: app, listen: 8000, upstream: 'db:5432' }
        puppet: false
      db:
        groups: [back]
        vars: { tier: db, listen: 5432 }
        puppet: false
        disks:
          data: { sizeGb: 10, mount: /srv/data } # outlives the node's replacement
    rules:
      - { from: web, to: app, ports: [8000] }
      - { from: app, to: db, ports: [5432] }
    provision: # in this order; paths are relative to this file
      - { script: shop/seed.sh, hosts: db }
      - { playbook: shop/site.yml, hosts: [web, back], vars: { release: '1.4' } }
    checks:
      site: { hosts: web, url: 'http://localhost:8080/', contains: teapot, waitSeconds: 15 }
      database: { hosts: app, connect: 'db:5432', waitSeconds: 15 }
      disk: { hosts: db, run: mountpoint /srv/data }
      settled: { hosts: web1, puppet: unchanged }
