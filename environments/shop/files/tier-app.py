#!/usr/bin/env python3
"""Answers with db's products, as JSON."""
import json
import os
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Products(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        host, port = os.environ["UPSTREAM"].split(":")
        with socket.create_connection((host, int(port)), timeout=5) as db:
            products = db.makefile().read().splitlines()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(products).encode())


ThreadingHTTPServer(("", int(os.environ["PORT"])), Products).serve_forever()
