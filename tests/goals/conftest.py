import json
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from tests.scripted.rig import Rig
from truehand.config import Configuration
from truehand.goals.models import client
from truehand.model.records import RunRequest


class GoalRig(Rig):
    """The scripted desktop with a scripted model. The SDKs would wait on a clock that is not virtual."""

    model = None
    pictures_sent = limits_sent = ()

    def configure(self, text="", **sections):
        self._raw |= sections
        model = {"model": {"name": "scripted", "url": "http://127.0.0.1:1"}} if self.model else {}
        raw = {"state_dir": "state", **model, **self._raw}
        self.engine.reconfigure(Configuration.model_validate(raw, context={"base_dir": self.folder}))

    def steps(self, *steps, model=None, **request):
        self.model = model
        self.configure(jobs={"main": {"steps": list(steps)}})
        return self.finish(self.engine.run(RunRequest(job="main", **request)))

    def do(self, goal, model=None, **keys):
        return self.steps({"goal": goal, **keys}, model=model)

    def person_says(self, yes):
        def answer():
            for question in self.engine.approvals.pending():
                self.engine.approvals.answer(question.id, yes)
            self.later(1, answer)

        answer()

    @property
    def questions(self):
        return [data["effect"] for data in self.data("approval") if data["state"] == "waiting"]


@pytest.fixture
def rig(request, tmp_path, monkeypatch):
    async def complete(sdk, settings, key, question):
        opened.pictures_sent += (question.picture,) if question.picture else ()
        opened.limits_sent += (question.limits,)
        said = opened.model(question.shape.__name__, json.loads(question.text))
        return said if isinstance(said, str) else json.dumps(said), 100

    monkeypatch.setattr(client, "complete", complete)
    tree = getattr(request, "param", "tree") == "tree"
    with capture_logs(), closing(GoalRig(tmp_path, tree=tree)) as opened:
        yield opened


@pytest.fixture
def ledger(rig):
    return rig.ledger
