"""Both SDKs against an endpoint that answers as the providers' documentation and error messages do."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from truehand.config import Configuration
from truehand.engine.guards.redaction import Redactor
from truehand.engine.run.endings import Declined
from truehand.engine.screen.inspect import Survey
from truehand.goals.models.client import model_for
from truehand.goals.models.replies import Spot
from truehand.goals.models.vision import point_at
from truehand.model.frame import Frame

SPOT = json.dumps({"found": True, "x": 1, "y": 2})


@contextmanager
def endpoint(answer, provider="openai", **keys):
    """A model, and the requests that it has made. `answer` gives a request's status and reply."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, reply = answer(requests[-1])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        model = {"name": "m", "url": f"http://127.0.0.1:{server.server_port}", "provider": provider, **keys}
        yield model_for(Configuration.model_validate({"model": model}), Redactor(tuple)), requests
        server.shutdown()


def chat(content=SPOT, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": content, **message}}
    return 200, {"choices": [choice], "usage": {"total_tokens": 100}}


def message(text=SPOT, stop="end_turn"):
    content = [{"type": "thinking", "thinking": "{}", "signature": ""}, {"type": "text", "text": text}]
    return 200, {"content": content, "stop_reason": stop, "usage": {"input_tokens": 90, "output_tokens": 10}}


def error(text, code=None):
    return 400, {"error": {"message": text, "code": code}}


@pytest.mark.parametrize(
    ("provider", "reply", "reason", "told"),
    [
        ("openai", chat(None, "length"), "model_truncated", "32,000 tokens"),
        ("openai", chat(f"<think>Perhaps {SPOT}, or", "length"), "model_truncated", "cut off"),
        ("openai", chat(None, refusal="I cannot help."), "model_refused", '"I cannot help."'),
        ("openai", chat(None, "content_filter"), "model_refused", "declined"),
        ("openai", error("The prompt was filtered.", "content_filter"), "model_refused", "declined"),
        ("openai", error("This model has no vision."), "model_unavailable", "no vision"),
        ("anthropic", message('{"found', "max_tokens"), "model_truncated", "32,000 tokens"),
        ("anthropic", message("", "model_context_window_exceeded"), "model_truncated", "context window"),
        ("anthropic", message("", "refusal"), "model_refused", "declined"),
    ],
)
async def test_a_reply_that_is_cut_off_or_withheld_is_named_and_not_asked_for_again(
    provider, reply, reason, told
):
    with endpoint(lambda _: reply, provider) as (model, requests), pytest.raises(Declined) as declined:
        await model.ask(Spot, {})
    assert (declined.value.reason, len(requests)) == (reason, 1)
    assert told in declined.value.message
    assert reply[0] != 200 or model.tokens == 100


async def test_a_reply_that_the_budget_cut_off_is_blamed_on_the_budget():
    with (
        endpoint(lambda _: chat(None, "length"), token_budget=500) as (model, requests),
        pytest.raises(Declined) as declined,
    ):
        await model.ask(Spot, {})
    assert (declined.value.reason, requests[0]["max_tokens"]) == ("token_budget", 500)


def reasoning_model(request):
    if "max_tokens" in request:
        return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in request:
        return error("Unsupported value: 'temperature' does not support 0 with this model.")
    return chat() if request["max_completion_tokens"] > 20_000 else chat(None, "length")


def small_model(request):
    too_long = max(request.get("max_tokens", 0), request.get("max_completion_tokens", 0)) > 16_384
    return error("max_tokens is too large: 32000.") if too_long else chat()


@pytest.mark.parametrize(
    ("answer", "kept"), [(reasoning_model, {"max_completion_tokens"}), (small_model, {"temperature"})]
)
async def test_a_parameter_that_the_endpoint_rejects_is_left_out_from_then_on(answer, kept):
    with endpoint(answer) as (model, requests):
        assert [(await model.ask(Spot, {})).y for _ in range(2)] == [2, 2]
    assert (len(requests), model.calls) == (4, 2)
    assert set(requests[-1]) == {"model", "messages", "response_format", *kept}
    assert requests[-1]["response_format"]["type"] == "json_schema"


async def test_an_endpoint_that_objects_to_everything_is_given_up():
    with (
        endpoint(lambda _: error("max_tokens temperature maxLength schema")) as (model, requests),
        pytest.raises(Declined, match="answered 400"),
    ):
        await model.ask(Spot, {})
    assert len(requests) == 6


async def test_options_reach_the_request():
    with endpoint(lambda _: chat(), options={"reasoning_effort": "low", "temperature": None}) as (
        model,
        sent,
    ):
        await model.ask(Spot, {})
    assert sent[0]["reasoning_effort"] == "low" and "temperature" not in sent[0]
    options = {"output_config": {"effort": "low"}, "thinking": {"type": "adaptive"}}
    with endpoint(lambda _: message(), "anthropic", options=options, reply_tokens=64_000) as (model, sent):
        await model.ask(Spot, {})
    assert (sent[0]["thinking"], sent[0]["max_tokens"]) == (options["thinking"], 64_000)
    assert set(sent[0]["output_config"]) == {"effort", "format"}


@pytest.mark.parametrize("size", [(800, 600), (1280, 1024), (1920, 1080), (3840, 2160), (1080, 1920)])
async def test_a_point_lands_on_its_icon_although_the_provider_shrinks_large_pictures(size):
    def finds_the_icon(request):
        png = base64.b64decode(request["messages"][-1]["content"][0]["image_url"]["url"].split(",")[1])
        pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
        scale = min(1, 768 / min(pixels.shape), (1_150_000 / pixels.size) ** 0.5)
        y, x = np.argwhere(pixels > 128).mean(axis=0) * scale
        return chat(json.dumps({"found": True, "x": round(x), "y": round(y)}))

    (width, height), pixels = size, np.zeros((*size[::-1], 3), np.uint8)
    pixels[height - 60 : height - 36, width - 80 : width - 56] = 255
    seen = Survey(Frame.of(pixels), (), {})
    with endpoint(finds_the_icon) as (model, _):
        point = await point_at(model, seen, seen.frame.layout.bounds, "gear")
    assert (point.x, point.y) == pytest.approx((width - 68, height - 48), abs=3)
