import os
import socket

import pytest

from dallah.capacity.errors import UsageError
from dallah.cluster.local import namespaces


def test_no_command_is_run_in_the_machines_own_network():
    with pytest.raises(RuntimeError, match="never changed"):
        namespaces.ip("-Version")


def test_another_user_is_told_what_it_takes(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)

    with pytest.raises(UsageError, match=r"CAP_SYS_ADMIN, and this user is not root\. Run it with"):
        namespaces.require_permission()


@pytest.mark.slow
def test_inside_there_is_only_loopback_and_afterwards_all_is_as_it_was():
    before = socket.if_nameindex()

    with pytest.raises(ZeroDivisionError), namespaces.own_network():  # noqa: PT012
        assert namespaces.ip("route show") == ""
        namespaces.ip("link add ours type bridge")
        assert "ours" in dict(socket.if_nameindex()).values()
        raise ZeroDivisionError

    assert socket.if_nameindex() == before
