#!/bin/sh
# Fills the shop's catalogue, unless the data disk has one already.
set -eu
if [ ! -e /srv/data/products ]; then printf '%s\n' teapot kettle mug >/srv/data/products; fi
echo "The catalogue has $(wc -l </srv/data/products) products."
