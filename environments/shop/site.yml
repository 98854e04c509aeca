- name: Run each tier of the shop as a service
  hosts: web:back
  become: true
  gather_facts: false
  tasks:
    - name: Install the tier's program
      ansible.builtin.copy:
        src: 'tier-{{ tier }}.py'
        dest: /usr/local/bin/shop
        mode: '0755'
      notify: Restart the shop

    - name: Install its unit
      ansible.builtin.template:
        src: shop.service.j2
        dest: /etc/systemd/system/shop.service
        mode: '0644'
      notify: Restart the shop

    - name: Start it, now and at boot
      ansible.builtin.systemd:
        name: shop
        enabled: true
        state: started

  handlers:
    - name: Restart the shop
      ansible.builtin.systemd:
        name: shop
        daemon_reload: true
        state: restarted
