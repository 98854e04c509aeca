- hosts: all
  gather_facts: false
  tasks:
    - raw: touch /tmp/before-drop
    # The pod waits, with nothing in flight, until the test has cut a link.
    - raw: touch /tmp/waiting; until [ -e /tmp/cut ]; do sleep 0.2; done
      delegate_to: localhost
    - raw: touch /tmp/after-drop
