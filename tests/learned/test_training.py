"""Trains a small real encoder. `scripts/test-verifier` installs what that needs."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.learned.support import case_of, examples_for
from truehand.goals.learned import open_classifier
from truehand.goals.learned.examples import write_examples
from truehand.interfaces.cli import execute

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
pytestmark = [pytest.mark.skipif(not find_spec("torch"), reason="needs the extra"), pytest.mark.timeout(900)]


async def test_train_evaluate_and_serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_examples(tmp_path / "x.jsonl", examples_for(*"abcde"))
    command = [sys.executable, "-m", "truehand", "--json", "verifier"]

    def run(line):
        return json.loads(
            subprocess.run([*command, *line.split()], stdout=subprocess.PIPE, check=True).stdout
        )

    card = run(f"train x.jsonl -o trained --hold-out e --epochs 1 --encoder {ENCODER}")
    assert (card["programs"], card["verbs"]) == (list("abcd"), ["click"])
    report = run("evaluate x.jsonl --verifier trained")
    assert list(report["programs"]) == ["e"] and report["auc"]["classifier"] > 0.9

    serve = [*command, "serve", "--verifier", "trained", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            remote = open_classifier(json.loads(server.stdout.readline())["url"], tmp_path)
            good, bad = [await remote(case_of(label, "Use another typeface")) for label in ("Font", "Date")]
        finally:
            server.terminate()
    assert server.returncode == 0 and bad.reasonable < 0.5 < good.reasonable
    local = await open_classifier("trained", tmp_path)(case_of("Font", "Use another typeface"))
    assert local.reasonable == pytest.approx(good.reasonable, abs=1e-4)


def test_an_encoder_that_cannot_be_loaded_leaves_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_examples(tmp_path / "x.jsonl", examples_for(*"abcd"))
    assert execute(["verifier", "train", "x.jsonl", "-o", "trained", "--encoder", str(tmp_path)]) == 1
    assert "cannot be loaded" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["x.jsonl"]
