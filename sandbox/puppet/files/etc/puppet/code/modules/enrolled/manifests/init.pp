# Leaves proof of a run on the node, and fails on request.
class enrolled (String $prefix = '') {
  $role = $trusted['extensions']['pp_role']

  file { '/etc/hoplab-enrolled':
    content => "${prefix}${trusted['certname']} ${role} ${facts['team']}\n",
  }

  exec { 'fail while /etc/hoplab-fail-puppet exists':
    command => '/bin/false',
    onlyif  => '/usr/bin/test -e /etc/hoplab-fail-puppet',
  }

  if $role == 'broken' {
    exec { 'fail for the role broken': command => '/bin/false' }
  }
}
