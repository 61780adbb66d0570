"""A generated Caddyfile, run for real, with nothing leaving this machine."""

import os
import shutil
import socket
import ssl
import subprocess

import httpx

from tests.support.live import wait_for
from tests.support.ports import free_port

# Added to the file's global options. The rest runs as it was written.
CONFINED = """{{
	admin off
	local_certs
	skip_install_trust
	ocsp_stapling off
	storage file_system {storage}
	default_bind 127.0.0.1
	http_port {http}
	https_port {https}
"""


class Caddy:
    def __init__(self, folder, caddyfile, *names):
        self.folder, self.names = folder, names
        self.http_port, self.port = free_port(), free_port()
        folder.mkdir()
        options = CONFINED.format(storage=folder / "storage", http=self.http_port, https=self.port)
        head, start, rest = caddyfile.partition("\n{\n")
        assert start, "The file has no global options to add to."
        (folder / "Caddyfile").write_text(f"{head}\n{options}{rest}")
        self._clients = []

    def __enter__(self):
        program = shutil.which("caddy")
        assert program, "Caddy is missing: install Debian's caddy."
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(self.folder))
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [program, "run", "--config", "Caddyfile"],
                cwd=self.folder,
                env={"PATH": os.defpath, **homes},
                stdout=log,
                stderr=log,
            )
        try:
            wait_for(self._has_certificates, what="Caddy's certificates")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        for client in self._clients:
            client.close()
        self._process.kill()
        self._process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def connect(self, name=None):
        plain = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        with plain:
            return self._trust().wrap_socket(plain, server_hostname=name or self.names[0])

    def visitor(self, address="127.0.0.2"):
        """A client at `address`, for which every name leads to this Caddy."""
        transport = _ToCaddy(verify=self._trust(), local_address=address)
        transport.ports = {"https": self.port, "http": self.http_port}
        base_url = f"https://{self.names[0]}"
        self._clients.append(httpx.Client(transport=transport, base_url=base_url, timeout=60))
        return self._clients[-1]

    def _trust(self):
        root = self.folder / "storage/pki/authorities/local/root.crt"
        return ssl.create_default_context(cafile=root)

    def _has_certificates(self):
        assert self._process.poll() is None, self.log
        try:
            for name in self.names:
                self.connect(name).close()
        except OSError:
            return False
        return True


class _ToCaddy(httpx.HTTPTransport):
    def handle_request(self, request):
        url = request.url.copy_with(host="127.0.0.1", port=self.ports[request.url.scheme])
        extensions = request.extensions | {"sni_hostname": request.url.raw_host.decode()}
        moved = httpx.Request(
            request.method,
            url,
            headers=request.headers,
            stream=request.stream,
            extensions=extensions,
        )
        return super().handle_request(moved)
