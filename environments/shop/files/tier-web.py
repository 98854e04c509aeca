#!/usr/bin/env python3
"""Shows app's products as a page."""
import html
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen


class Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with urlopen(f"http://{os.environ['UPSTREAM']}/", timeout=5) as app:
            items = "".join(f"<li>{html.escape(name)}</li>" for name in json.load(app))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<h1>Shop {os.environ['RELEASE']}</h1><ul>{items}</ul>\n".encode())


ThreadingHTTPServer(("", int(os.environ["PORT"])), Page).serve_forever()
