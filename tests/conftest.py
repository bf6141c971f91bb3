import os
from collections.abc import Iterator

import pytest

from truehand.app.sandbox import PrivateDesktop

_SESSION = ("DISPLAY", "WAYLAND_", "XAUTHORITY", "XDG_", "DBUS_", "AT_SPI_", "SESSION_MANAGER", "TRUEHAND_")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_session(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """For the whole session, so that module-wide fixtures are kept away too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_SESSION)]:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))  # for the OCR model
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def desktop(tmp_path_factory: pytest.TempPathFactory) -> Iterator[PrivateDesktop]:
    with PrivateDesktop(folder=tmp_path_factory.mktemp("desktop")) as private:
        yield private
