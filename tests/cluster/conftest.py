import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def open_tmp():
    """Unlike `tmp_path`, PostgreSQL's own user can get through it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        yield Path(folder)
