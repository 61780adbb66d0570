import pytest

from tests.support.postgres import Postgres


@pytest.fixture(scope="package")
def primary():
    server = Postgres()
    try:
        server.start()
        yield server
    finally:
        server.remove()
