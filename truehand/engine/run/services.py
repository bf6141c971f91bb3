"""What all the runs of one engine share."""

from __future__ import annotations

from collections import OrderedDict

from truehand.engine.guards.approvals import Approvals
from truehand.engine.guards.redaction import Redactor
from truehand.engine.guards.secrets import NamedSecrets
from truehand.engine.run.inputs import InputLog
from truehand.engine.run.unproven import UnprovenInputs
from truehand.engine.spec.settings import Settings
from truehand.model.events import Event, EventKind, Publish
from truehand.model.records import RunLog
from truehand.model.screen import Element
from truehand.model.serial import to_json


class Services:
    def __init__(self, settings: Settings, log: RunLog, publish: Publish) -> None:
        self.settings, self.log, self.publish = settings, log, publish
        self.redactor = Redactor(lambda: self.settings.guards.sensitive)
        self.secrets = NamedSecrets(self.redactor.learn)
        self.secrets.want(settings.secret_names)
        self.approvals = Approvals(lambda asked: self.emit("approval", asked, cause=asked.run_id))
        self.listed: OrderedDict[str, Element] = OrderedDict()
        """Elements by the ids that `see` gave them, oldest first."""
        self.unproven = UnprovenInputs()
        self.inputs = InputLog()
        self.stopped = False
        self.dismissing = True
        """Whether popup rules may act."""

    def event(
        self, kind: EventKind, data: object, subject: str | None = None, cause: str | None = None
    ) -> Event:
        if kind == "message":
            return Event(kind, self.redactor.document(data), self.redactor.value(subject), cause)
        clean = self.redactor.value(data)
        return Event(kind, clean if isinstance(clean, dict) else to_json(clean), subject, cause)

    def emit(
        self, kind: EventKind, data: object, subject: str | None = None, cause: str | None = None
    ) -> None:
        self.publish(self.event(kind, data, subject, cause))
