- hosts: all
  tasks:
    - shell: echo {{ ansible_facts.hostname }} $(id -un) $SSH_CONNECTION > /tmp/from-shell
    - copy: content=copied dest=/tmp/from-copy
    - synchronize: src=files/synced dest=/tmp/from-synchronize
    - shell: sleep 1; printf async > /tmp/from-async
      async: 60
      poll: 1

- hosts: all
  become: true
  gather_facts: false
  tasks:
    - apt: name=tree
    - get_url: url=https://example.com/ dest=/tmp/from-get-url
    - template: src=download.service.j2 dest=/etc/systemd/system/download.service
    - service: name=download state=started
