- hosts: all
  gather_facts: false
  tasks:
    - raw: touch /tmp/before-drop
    # Gives the test time to cut a link, with nothing in flight.
    - pause: seconds=8
    - raw: touch /tmp/after-drop
