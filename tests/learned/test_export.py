"""Examples from the journal of jobs on a real program."""

import json
import subprocess
import sys

import pytest

from tests.support.real_jobs import form_without_a_tree
from truehand.goals.learned.examples import read_examples

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]
SECRET = "tr0ub4dor-horse"


@pytest.mark.slow
def test_jobs_become_examples_without_their_secrets(desktop, tmp_path):
    def truehand(*arguments):
        command, env = [sys.executable, "-m", "truehand", "--json"], {"TRUEHAND_SECRET_NAME": SECRET}
        done = subprocess.run(
            [*command, *arguments], cwd=tmp_path, env=desktop.env | env, capture_output=True
        )
        return json.loads(done.stdout)

    with form_without_a_tree(desktop) as form:
        jobs = {
            "book-a-payment": form.as_job(),
            "print": form.as_job() | {"description": "打印", "steps": [{"click": "Print", "timeout": "1s"}]},
            "hush": form.as_job() | {"steps": [{"type": {"secret": "name"}, "into": "Payee"}]},
        }
        (tmp_path / "truehand.yaml").write_text(json.dumps({"state_dir": "state", "jobs": jobs}))
        assert "no examples" in truehand("verifier", "export", "x.jsonl")["error"]["message"]
        assert [truehand("run", job)["status"] for job in jobs] == ["verified", "refused", "verified"]
    assert (
        truehand("verifier", "export", "x.jsonl")["left_out"]["runs with a secret or a sensitive window"] == 1
    )
    examples = read_examples([tmp_path / "x.jsonl"])
    found = {
        (e.case.sub_goal, e.case.action_text, e.right) for e in examples if e.source in ("verified", "failed")
    }
    assert found >= {("book a payment", 'click text "Book"', True), ("打印", "click Print", False)}
    assert any(example.source == "other_text" and not example.right for example in examples)
    assert "0ub4d" not in (tmp_path / "x.jsonl").read_text("utf-8")
    assert "exists already" in truehand("verifier", "export", "x.jsonl")["error"]["message"]
