"""A real Garage, an S3 server, in a temporary folder."""

import os
import secrets
import shutil
import subprocess

from tests.support.live import wait_for
from tests.support.ports import free_port

CONFIG = """
metadata_dir = "{folder}/meta"
data_dir = "{folder}/data"
db_engine = "sqlite"
replication_factor = 1
rpc_bind_addr = "127.0.0.1:{rpc_port}"
rpc_public_addr = "127.0.0.1:{rpc_port}"
rpc_secret = "{rpc_secret}"

[s3_api]
s3_region = "garage"
api_bind_addr = "127.0.0.1:{port}"
"""


class Garage:
    def __init__(self, folder):
        self._program = shutil.which("garage")
        assert self._program, "Garage is missing: install conda-forge's garage."
        self.port = free_port()
        self.key, self.secret = f"GK{secrets.token_hex(12)}", secrets.token_hex(32)
        self._folder = folder
        self._env = os.environ | {"GARAGE_CONFIG_FILE": str(folder / "garage.toml")}
        (folder / "garage.toml").write_text(
            CONFIG.format(
                folder=folder,
                port=self.port,
                rpc_port=free_port(),
                rpc_secret=secrets.token_hex(32),
            )
        )

    def __enter__(self):
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [self._program, "server"], env=self._env, stdout=log, stderr=log
            )
        try:
            wait_for(lambda: self._try("status").returncode == 0, what="Garage")
            node = self._run("node", "id", "-q").partition("@")[0]
            self._run("layout", "assign", "-z", "here", "-c", "1G", node)
            self._run("layout", "apply", "--version", "1")
            self._run("key", "import", "--yes", self.key, self.secret)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def new_bucket(self, folder="shop"):
        """The address of a folder in a new, empty bucket."""
        name = f"bucket-{secrets.token_hex(4)}"
        self._run("bucket", "create", name)
        self._run("bucket", "allow", "--read", "--write", name, "--key", self.key)
        login = f"{self.key}:{self.secret}"
        return f"s3://{login}@127.0.0.1:{self.port}/{name}/{folder}?region=garage&tls=off"

    def _try(self, *arguments):
        command = [self._program, *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, timeout=60)

    def _run(self, *arguments):
        done = self._try(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
