#!/usr/bin/env python3
"""Sends the catalogue on the data disk to each caller."""
import os
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Catalogue(StreamRequestHandler):
    def handle(self) -> None:
        self.wfile.write(Path("/srv/data/products").read_bytes())


ThreadingTCPServer.allow_reuse_address = True
ThreadingTCPServer(("", int(os.environ["PORT"])), Catalogue).serve_forever()
