import pytest

from subtype_explorer.api.server import create_server
from tests.hosting import library, store

__all__ = ["library", "store"]


@pytest.fixture
def client(store):
    server = create_server()
    server.testing = True  # so that it starts no workers
    return server.test_client()
