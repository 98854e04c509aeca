"""Runs on a node for `verify`, and prints one line. Usage: probe.py pull|anonymous|push <settings as JSON>

Exits with 1 if the registry's answer is wrong, and with 3 if there is none to judge.
"""

import hashlib
import http.client
import json
import os
import re
import ssl
import sys
from urllib.parse import urlencode, urlsplit

SETTINGS = json.loads(sys.argv[2])
SERVER = SETTINGS["server"]
MANIFEST_TYPES = [
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
]


def finish(code, text):
    print(text)
    sys.exit(code)


def request(method, path, authorization=None, server=SERVER):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    if os.path.exists(SETTINGS["caFile"]):
        context.load_verify_locations(SETTINGS["caFile"])
    headers = {"Accept": ", ".join(MANIFEST_TYPES)}
    if authorization:
        headers["Authorization"] = authorization
    connection = http.client.HTTPSConnection(server, timeout=15, context=context)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def get(path, authorization, server=SERVER):
    response = request("GET", path, authorization, server)
    if response.status != 200:
        finish(1, f"{server} answered {response.status} to {path.split('?')[0]}")
    return response


def log_in():
    """A company's registry may want the password exchanged for a token."""
    try:
        with open(os.path.expanduser(SETTINGS["loginFile"])) as file:
            basic = "Basic " + json.load(file)["auths"][SERVER]["auth"]
    except (OSError, KeyError, ValueError):
        finish(3, f"{SETTINGS['loginFile']} has no login for {SERVER}")
    challenge = request("GET", "/v2/").getheader("WWW-Authenticate", "")
    if not challenge.lower().startswith("bearer "):
        return basic
    fields = dict(re.findall(r'(\w+)="([^"]*)"', challenge))
    realm = urlsplit(fields.pop("realm", ""))
    if realm.scheme != "https":
        finish(1, f"{SERVER} wants the password sent without TLS")
    answer = json.load(get(f"{realm.path}?{urlencode(fields)}", basic, realm.netloc))
    return "Bearer " + (answer.get("token") or answer["access_token"])


def fetch(kind, reference, authorization):
    response = get(f"/v2/{SETTINGS['repository']}/{kind}/{reference}", authorization)
    content = response.read()
    digest = reference if ":" in reference else response.getheader("Docker-Content-Digest", "sha256:")
    algorithm, expected = digest.split(":")
    if hashlib.new(algorithm, content).hexdigest() != expected:
        finish(1, f"what {SERVER} holds as {digest} has another digest")
    return content


def pull():
    authorization = log_in()
    if "repository" not in SETTINGS:
        get("/v2/", authorization)
        finish(0, f"logged in to {SERVER}")
    manifest = json.loads(fetch("manifests", SETTINGS["reference"], authorization))
    while "manifests" in manifest:
        manifest = json.loads(fetch("manifests", manifest["manifests"][0]["digest"], authorization))
    # The one blob that is always small.
    fetch("blobs", manifest["config"]["digest"], authorization)
    finish(0, f"{SERVER}/{SETTINGS['repository']}")


def anonymous():
    status = request("GET", "/v2/").status
    finish(0 if status in (401, 403) else 1, f"{SERVER} answered {status} with no login")


def push():
    status = request("POST", "/v2/hoplab/verify/blobs/uploads/", log_in()).status
    # 401 is about the login, and says nothing of what a good one may do.
    finish({405: 0, 401: 3}.get(status, 1), f"{SERVER} answered {status} to a push")


try:
    {"pull": pull, "anonymous": anonymous, "push": push}[sys.argv[1]]()
except (OSError, http.client.HTTPException) as error:
    finish(3, f"{SERVER}: {error}")
