"""Everything that a configuration file can say."""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from platformdirs import user_state_path
from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from truehand.config.models import ModelSettings
from truehand.config.service import (
    EvidenceSettings,
    MqttSettings,
    NotificationSettings,
    ServiceJob,
    check_references,
)
from truehand.engine.guards.secrets import Secret, lookup
from truehand.engine.spec.base import Spec, base_dir, did_you_mean, resolve_path
from truehand.engine.spec.settings import Name, Settings
from truehand.model.errors import BadInput
from truehand.platforms import desktops
from truehand.platforms.desktops.vnc.address import Address

if TYPE_CHECKING:
    from truehand.model.ports import Desktop

VERSION = 1
_DESKTOPS = ("auto", "x11", "wayland", "windows", "macos", "vnc://HOST:PORT")


class VncSettings(Spec):
    password: Secret = Secret(secret="vnc-password")
    """Looked up only if the server asks for one."""

    @field_validator("password", mode="before")
    @classmethod
    def _not_in_the_file(cls, value: object) -> object:
        if not isinstance(value, dict | Secret):
            raise ValueError("a password is not written here; name it with {secret: NAME}")
        return value


class Configuration(Settings):
    """Validation takes a context of `base_dir` and, for a file, its `path` and `lines`."""

    version: int = VERSION
    state_dir: Path = Field(default_factory=lambda: user_state_path("truehand", False))
    desktop: str = "auto"
    vnc: VncSettings = Field(default_factory=VncSettings)
    mqtt: MqttSettings | None = None
    model: ModelSettings | None = None
    verifier: str | None = None
    """A learned verifier's folder or URL."""
    evidence: EvidenceSettings = Field(default_factory=EvidenceSettings)
    notifications: NotificationSettings = Field(default_factory=NotificationSettings)
    jobs: dict[Name, ServiceJob] = Field(default_factory=dict)  # type: ignore[assignment]

    _path: Path | None = PrivateAttr(default=None)
    _lines: tuple[str, ...] = PrivateAttr(default=())
    _notes: list[str] = PrivateAttr(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self._notes

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def lines(self) -> tuple[str, ...]:
        """The file as it was read."""
        return self._lines

    @property
    def own_paths(self) -> list[Path]:
        return [self.state_dir, *([self._path] if self._path else [])]

    @property
    def remote(self) -> bool:
        return self.desktop.startswith("vnc://")

    @property
    def secret_names(self) -> set[str]:
        unused = set() if self.remote or "vnc" in self.model_fields_set else {self.vnc.password.secret}
        return super().secret_names - unused

    def open_desktop(self) -> AbstractAsyncContextManager[Desktop]:
        password = partial(lookup, self.vnc.password.secret)
        return desktops.open_desktop(self.desktop, state_dir=self.state_dir, password=password)

    @field_validator("state_dir")
    @classmethod
    def _beside_the_file(cls, folder: Path, info: ValidationInfo) -> Path:
        return resolve_path(str(folder), base_dir(info))

    @field_validator("desktop")
    @classmethod
    def _known_desktop(cls, name: str) -> str:
        if name.lower() in _DESKTOPS:
            return name.lower()
        if name.lower().startswith("vnc:") or "@" in name:
            try:
                return f"vnc://{Address.of(name)}"
            except BadInput as error:
                raise ValueError(f"{error.message.rstrip('.')}; {error.suggestion}") from None
        raise ValueError(f'"{name}" is not a kind of desktop; {did_you_mean(name, _DESKTOPS)}')

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        self._path = (info.context or {}).get("path")
        self._lines = tuple((info.context or {}).get("lines", ()))
        check_references(self.jobs, self.mqtt)
        return self
