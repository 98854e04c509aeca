class { 'enrolled': prefix => 'staging ' }
