"""Cloudflare's purge call, simulated from its API reference. It keeps no pages."""

import json

from tests.support.remote import Remote

ZONE = "0123456789abcdef0123456789abcdef"
TOKEN = "hunter2-token"
MOST_TAGS = 30  # the lowest limit that any plan has had


class Cloudflare(Remote):
    def __init__(self):
        super().__init__()
        self.purged = []  # the tags of each accepted call
        self.is_limiting = False
        self.replies[f"/client/v4/zones/{ZONE}/purge_cache"] = self._purge

    def _purge(self, socket):
        method, _, _, body = self.requests[-1]
        tags = json.loads(body).get("tags", [])
        if self.headers[-1].get("Authorization") != f"Bearer {TOKEN}":
            status = 401
        elif method != "POST" or not 0 < len(tags) <= MOST_TAGS:
            status = 400
        else:
            status = 429 if self.is_limiting else 200
        if status == 200:
            self.purged.append(tags)
        errors = [] if status == 200 else [{"code": 1000, "message": "Refused"}]
        reply = json.dumps({"success": not errors, "errors": errors, "messages": []})
        socket.write(f"HTTP/1.0 {status} Reply\r\n\r\n{reply}".encode())
