import json
import os
import subprocess

import jsonschema
import pytest

from tests.interfaces.doors.support import configure, ending, examples, serving

pytestmark = pytest.mark.timeout(400)
ARCHIVE = {"target": "in", "to": "out", "quiet_for": 0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("site")).joinpath("in").mkdir()
    configure(folder, state_dir="state")
    return folder


@pytest.fixture(scope="module")
def http(folder):
    with serving(os.environ, folder) as server:
        yield server


@pytest.mark.parametrize(
    ("code", "reason", "header", "token"),
    [
        (401, "no_token", "Accept: */*", False),
        (401, "no_token", "Authorization: Bearer wrong-é", False),
        (403, "wrong_host", "Host: rebound.example:{port}", True),
        (403, "wrong_host", "Host: 127.0.0.1:1", True),
        (403, "wrong_origin", "Origin: https://page.example", True),
        (403, "wrong_origin", "Origin: http://127.0.0.1:1", True),
        (403, "wrong_origin", "Origin: null", True),
    ],
)
def test_strangers_move_nothing(http, folder, code, reason, header, token):
    (file := folder / "in/kept.txt").write_text("kept")
    header = header.format(port=http.url.rpartition(":")[2])
    got, result = http.curl("/act/archive", ARCHIVE, "-H", header, token=token)
    assert (got, ending(result), file.exists()) == (code, f"refused {reason}", True)


def test_only_its_owner_can_read_the_token(http, folder):
    assert (folder / "state/http-token").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("code", "path", "body"),
    [
        (400, "/act", "{"),
        (400, "/act", "[]"),
        (400, "/act", "[" * 50_000),
        (400, "/act/click", r'{"target": "\ud800"}'),
        (400, "/act/click", {"target": "OK", "timeout": "soon"}),
        (400, "/act/archive?dry_run=true", ARCHIVE),
        (400, "/jobs/absent/run", {}),
        (400, "/runs?limit=many", None),
        (400, "/events?kind=gossip", None),
        (404, "/pictures/p1", None),
        (404, "/resume", {}),
        (405, "/act", None),
        (422, "/act/command", {"target": ["true"]}),
        (422, "/act/wait", {"condition": {"file": "state/http-token", "contains": "a"}}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_with_its_cause(http, code, path, body):
    got, result = http.curl(path, body)
    assert (got, result["status"], result["input_sent"]) == (code, "refused", False)
    assert result["message"] and result["suggestion"]


def test_a_run_is_streamed_journalled_and_as_documented(http, folder):
    (folder / "in/report.pdf").write_text("report")
    with subprocess.Popen(http.argv("/events?kind=outcome"), stdout=subprocess.PIPE, text=True) as stream:
        try:
            assert stream.stdout.readline().startswith(":")
            code, result = http.curl("/act/archive", ARCHIVE, "-H", f"Origin: {http.url}")
            event = json.loads(next(line for line in stream.stdout if line.startswith("data:"))[5:])
        finally:
            stream.terminate()

    assert (code, ending(result), (folder / "out/report.pdf").exists()) == (200, "verified", True)
    assert (event["type"], event["data"]["run_id"]) == ("truehand.outcome", result["run_id"])
    assert http.curl(f"/runs/{result['run_id']}") == (200, result)
    assert http.curl("/runs?status=verified&limit=1")[1]["runs"][0]["trigger"] == "http"
    _, document = http.curl("/openapi.json", token=False)
    assert {"/observe", "/act", "/act/click", "/jobs/{job}/run", "/runs", "/events"} <= set(document["paths"])
    answer = document["paths"]["/act/archive"]["post"]["responses"]["200"]["content"]["application/json"]
    jsonschema.validate(result, answer["schema"] | {"components": document["components"]})


@pytest.mark.desktop
@pytest.mark.slow
def test_the_manuals_example(wide, ledger, tmp_path):
    configure(tmp_path)
    (script,) = examples("http.md", "sh")
    with serving(wide.env, tmp_path) as server:
        assert server.curl("/observe?picture=true")[1]["picture"]["id"] == "p1"
        subprocess.run(server.argv("/pictures/p1", None, "-o", str(tmp_path / "p1.png")), check=True)
        script = script.replace("http://127.0.0.1:8737", server.url)
        ended = subprocess.run(["bash", "-ec", script], env=wide.env, capture_output=True, text=True)

    assert ended.returncode == 0, ended.stdout
    assert ledger.booked == ["Harbour Freight", "Northwind", "Fabrikam"]
    assert (tmp_path / "p1.png").read_bytes().startswith(b"\x89PNG")
