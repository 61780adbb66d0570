"""A PostgreSQL that is started as a deployment starts it: by a shell, after a script."""

import os
from collections.abc import Mapping
from pathlib import Path

from dallah.cluster.local.database import Primary
from dallah.cluster.local.programs import SYSTEM_FOLDERS, postgresql_program
from dallah.cluster.rendering import joined


class ScriptedPrimary(Primary):
    script: str

    def more_files(self) -> Mapping[str, str]:
        raise NotImplementedError

    def files(self) -> Mapping[str, str]:
        usual = {Path(name).name: text for name, text in super().files().items()}
        return joined(usual, self.more_files())

    def command(self) -> list[str]:
        files = [f"--{name}_file={self.folder}/{file}" for name, file in _CONFIGURATION.items()]
        script = f'config=$PWD\n{self.script}exec "$@"'
        return ["sh", "-euc", script, "sh", *super().command(), *files]

    def environment(self) -> dict[str, str]:
        programs = Path(postgresql_program("psql")).parent
        return {"PATH": os.pathsep.join([str(programs), *os.get_exec_path(), *SYSTEM_FOLDERS])}


_CONFIGURATION = {"config": "postgresql.conf", "hba": "pg_hba.conf"}
