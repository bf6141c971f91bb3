"""What a `publish` step claims."""

import socket

import pytest

from tests.support.daemons import Site
from truehand.app.wiring import open_service
from truehand.interfaces.tools.results import of_outcome
from truehand.model.records import RunRequest

JOBS = {"tell": {"steps": [{"for_each": ["a"], "steps": [{"publish": "{item}"}]}]}}


@pytest.mark.parametrize(
    ("broker", "said"), [(False, "No broker is configured"), (True, "queued for the broker")]
)
async def test_a_message_that_no_broker_acknowledged_is_not_confirmed(tmp_path, broker, said):
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        mqtt = {"mqtt": {"url": f"mqtt://127.0.0.1:{down.getsockname()[1]}"}} if broker else {}
        async with open_service(Site(tmp_path, jobs=JOBS, **mqtt).configuration) as service:
            outcome = await service.run(RunRequest(job="tell"))
    assert outcome.success and said in outcome.message
    assert [step.verification.confirmed for step in outcome.steps] == [False, False]
    assert of_outcome(outcome)["verification"]["confirmed"] is False
