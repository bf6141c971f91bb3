"""The real server and client, around a classifier whose answers the test chooses."""

import asyncio
import contextlib
import json
import socket
import threading
import urllib.error
import urllib.request
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.learned.support import case_of
from truehand.goals.learned import open_classifier
from truehand.goals.learned.local import LocalClassifier
from truehand.goals.learned.question import NoOpinion
from truehand.goals.learned.remote import RemoteClassifier
from truehand.goals.learned.tokens import TOKEN_VARIABLE, token_file, token_to_demand, token_to_send
from truehand.goals.verifier import rate
from truehand.goals.verifier.case import Action, Opinion
from truehand.goals.verifier.rules import by_rules
from truehand.interfaces.web import verifier_server
from truehand.model.errors import BadInput

TOKEN = "sixteen-plain-characters"
FONT, HELP = (case_of(label, "换一种字体") for label in ("Font", "Help"))
ASKING = {"sub_goal": "Restyle", "state": ["Font"], "action": {"do": "click", "target": "Font..."}}


def judge(question):
    if question.action.do != "click":
        raise NoOpinion("Too few.")
    return Opinion(1.0, 1.0 if question.action.target == "Font" else 0.1)


@pytest.fixture
async def url():
    token_file().parent.mkdir(parents=True)
    token_file().write_text(TOKEN)
    ready = asyncio.get_running_loop().create_future()
    serving = asyncio.create_task(verifier_server.serve(LocalClassifier(judge), 0, TOKEN, ready.set_result))
    yield await ready
    serving.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await serving


def post(url, body, headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(f"{url}/verify", data, {"Authorization": f"Bearer {TOKEN}"} | headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)


async def test_it_lowers_a_rating_and_never_raises_one(url):
    classifier = open_classifier(f"{url}/verify", Path())
    assert (await rate(FONT, classifier)).confidence == by_rules(FONT).confidence > 0.85
    assert (await rate(HELP, classifier)).confidence < 0.85 < by_rules(HELP).confidence
    assert (await rate(replace(FONT, action=Action("click", "Font")), classifier)).confidence == 0
    scroll = await rate(replace(FONT, action=Action("scroll", "", "down")), classifier)
    assert scroll.by == "rules" and "too few `scroll` actions" in scroll.reason


async def test_only_a_sound_request_with_the_token_is_answered(url, monkeypatch):
    assert await asyncio.to_thread(post, url, ASKING, {}) == (200, {"feasible": 1.0, "reasonable": 1.0})
    for body, headers, status, words in [
        (ASKING, {"Authorization": "Bearer another"}, 401, "token"),
        (ASKING, {"Origin": "http://example.org"}, 403, "elsewhere"),
        (ASKING, {"Host": "example.org"}, 403, "Host"),
        (b"{", {}, 400, "not JSON"),
        (ASKING | {"state": 7}, {}, 400, "`state`"),
    ]:
        code, reply = await asyncio.to_thread(post, url, body, headers)
        assert code == status and words in reply["message"]
    monkeypatch.setenv(TOKEN_VARIABLE, "another")
    assert "wants another token" in (await rate(HELP, RemoteClassifier(url))).reason


def test_the_token_is_made_once_kept_private_and_not_sent_elsewhere():
    token, _ = token_to_demand()
    assert token_to_demand()[0] == token_to_send("127.0.0.1") == token
    assert token_file().stat().st_mode & 0o077 == 0 and token_to_send("example.org") is None


async def assert_rules_stand(classifier, words):
    rating = await rate(HELP, classifier)
    assert (rating.confidence, rating.by) == (by_rules(HELP).confidence, "rules")
    assert "gave no answer" in rating.reason and words in rating.reason


async def test_a_server_that_is_down_or_slow_is_said_to_be():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{ours.getsockname()[1]}"
        await assert_rules_stand(RemoteClassifier(address, 60), "cannot be reached")
        ours.listen()
        slow = RemoteClassifier(address, 0.1)
        await assert_rules_stand(slow, "longer than 0.1 s")
        await assert_rules_stand(slow, "not asked again")


async def test_a_slow_model_in_this_process_is_said_to_be():
    release = threading.Event()
    await assert_rules_stand(LocalClassifier(lambda _: release.wait(60), 0.1), "longer than 0.1 s")
    release.set()


@pytest.mark.parametrize("reply", ["<html>", "[]", '{"feasible": NaN, "reasonable": 1}', '{"feasible": 2}'])
async def test_a_reply_that_is_no_opinion_is_not_taken_for_one(reply):
    class Other(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{reply}".encode())

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        await assert_rules_stand(RemoteClassifier(f"http://127.0.0.1:{server.server_port}", 60), "two scores")


@pytest.mark.parametrize(
    "place", ["ftp://127.0.0.1", "http://", "http://a:b@127.0.0.1", "http://[", "nowhere"]
)
def test_a_place_that_is_no_verifier_is_an_error(tmp_path, place):
    with pytest.raises(BadInput, match=r"not a plain http|no trained verifier"):
        open_classifier(place, tmp_path)
