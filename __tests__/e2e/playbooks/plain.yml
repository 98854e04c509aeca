- hosts: all
  tasks:
    - shell: echo {{ ansible_facts.hostname }} $(id -un) $SSH_CONNECTION > /tmp/from-shell
    - copy: content=copied dest=/tmp/from-copy
    - synchronize: src=files/synced dest=/tmp/from-synchronize
    - shell: sleep 1; printf async > /tmp/from-async
      async: 60
      poll: 1
