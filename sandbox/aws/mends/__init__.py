"""Importing this mends moto."""

from . import (  # noqa: F401
    addresses,
    balancers,
    buckets,
    dns_firewall,
    endpoints,
    groups,
    images,
    instances,
    ipv6,
    joins,
    leftovers,
    metadata,
    profiles,
    records,
    volumes,
)
