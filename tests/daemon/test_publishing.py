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


@pytest.mark.parametrize("place", ["environment", "keyring", "reload"])
async def test_a_secret_is_masked_everywhere_before_any_run_has_used_it(tmp_path, monkeypatch, place):
    secret = "Zq7walrusKite93"
    if place == "keyring":
        monkeypatch.setattr("keyring.get_password", lambda service, name: secret)
    else:
        monkeypatch.setenv("TRUEHAND_SECRET_TOKEN", secret)
    jobs = {"tell": {"steps": [{"publish": "x/{t}", "data": {"{t}": ["{t}"]}}]}}
    login = {"login": {"steps": [{"type": {"secret": "token"}}]}}
    site, heard = Site(tmp_path, jobs=jobs if place == "reload" else jobs | login), []
    async with open_service(site.configuration) as service:
        site.write(jobs=jobs | login)
        with service.bus.listen(heard.append):
            assert (await service.run(RunRequest(job="tell", variables={"t": secret}))).success
    assert [event.subject for event in heard if event.kind == "message"] == ["x/••••••"]
    assert secret not in repr(heard)
    assert secret.encode() not in (tmp_path / "state" / "journal.db").read_bytes()
