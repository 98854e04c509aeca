- name: Greet whoever logs in
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Write the message of the day
      ansible.builtin.copy:
        content: "Welcome to {{ inventory_hostname }}.\n"
        dest: /etc/motd
        mode: '0644'
