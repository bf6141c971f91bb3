"""Both SDKs against a local endpoint, and what is made of a model's reading."""

import socket
from itertools import cycle

import numpy as np
import pytest

from benchmarks.goals.scripted import Honest, check, serving
from tests.scripted import ending
from truehand.config import Configuration
from truehand.engine.guards.redaction import Redactor
from truehand.engine.run.endings import Declined
from truehand.goals.models.client import model_for
from truehand.goals.models.extraction import objection_to
from truehand.goals.models.replies import Answer, Value
from truehand.model.geometry import Rect

YES = {"quote": "Booked", "answer": "yes"}
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def model_at(url, provider="openai", **keys):
    settings = Configuration.model_validate(
        {"model": {"name": "m", "url": url, "provider": provider, **keys}}
    )
    return model_for(settings, Redactor(tuple))


async def reason_of(model):
    with pytest.raises(Declined) as declined:
        await model.ask(Answer, {})
    return declined.value.reason


@both
async def test_a_request_has_the_schema_the_picture_and_no_secret(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "for-the-provider-alone")
    monkeypatch.setenv("TRUEHAND_SECRET_BANK", "hunter2hunter2")
    with serving(lambda *_: YES) as endpoint:
        model = model_at(endpoint.url, provider)
        reply = await model.ask(Answer, {"lines": ["PIN hunter2hunter2"]}, np.zeros((8, 8, 3), np.uint8))
    assert (reply.answer, model.calls, model.tokens) == ("yes", 1, 100)
    sent = str(endpoint.requests)
    assert all(part in sent for part in ("json_schema", "'additionalProperties': False", "image/png", "PIN"))
    assert "hunter2" not in sent
    assert "for-the-provider-alone" not in sent


@both
async def test_a_rate_limit_is_waited_out_and_then_reported(provider, monkeypatch):
    monkeypatch.setenv("TRUEHAND_SECRET_MY_KEY", "sk-mine")
    with serving(lambda *_: YES) as endpoint:
        model = model_at(endpoint.url, provider, key={"secret": "my-key"})
        endpoint.errors += [(429, "slow down")] * 2
        assert (await model.ask(Answer, {})).answer == "yes"
        endpoint.errors += [(429, "slow down")] * 5
        assert await reason_of(model) == "model_rate_limited"
    assert "sk-mine" in str(endpoint.requests[0][0])


@both
async def test_an_endpoint_that_is_silent_or_no_model_at_all(provider):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert await reason_of(model_at(url, provider, timeout="300ms")) == "model_timeout"
    with serving(lambda *_: YES) as endpoint:
        endpoint.errors += [(200, "not a reply"), (401, "bad key")]
        assert [await reason_of(model_at(endpoint.url, provider)) for _ in range(2)] == [
            "model_unavailable"
        ] * 2


async def test_broken_json_is_sent_back_and_the_budget_ends_it():
    replies = iter(['{"answer": ', '<think>{}</think>```json\n{"answer": "no"}\n```', *["nonsense"] * 9])
    with serving(lambda *_: next(replies)) as endpoint:
        assert (await model_at(endpoint.url).ask(Answer, {})).answer == "no"
        assert "unusable" in str(endpoint.requests[1])
        assert await reason_of(model_at(endpoint.url)) == "model_reply_unusable"
        assert await reason_of(model_at(endpoint.url, token_budget=150)) == "token_budget"


async def test_a_server_that_takes_no_schema_is_given_it_in_words():
    with serving(lambda *_: YES) as endpoint:
        endpoint.errors.append((400, "response_format json_schema is not supported"))
        assert (await model_at(endpoint.url).ask(Answer, {})).answer == "yes"
    assert endpoint.requests[1][1]["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("label", "quote", "value", "fine"),
    [
        ("Amount", "owe 112.50", "112.50", True),
        ("Amount", "owe 112.50", "12.50", False),
        ("Amount", "owe 99", "99", False),
        ("Amount", "owe 112.50", "Ada", False),
        ("IBAN", "owe 112.50", "112.50", False),
    ],
)
def test_an_extracted_value_must_stand_in_its_quote_and_that_in_the_document(label, quote, value, fine):
    found = [Value(label=label, quote=quote, value=value)]
    assert (objection_to(found, "We owe\n112.50 to Ada.", ["Amount"]) is None) == fine


ASK = {"ask": "Did it go through?"}


def reads(shape, message):
    return YES if "Booked" in message["lines"] else {"quote": "", "answer": "no"}


def test_ask_is_labelled_and_travels_with_what_was_read(rig):
    outcome = rig.steps({"click": "Book", "expect": {"all": ["Booked", ASK]}}, model=reads)
    assert ending(outcome) == "verified"
    assert "model" in outcome.steps[0].verification.method
    assert 'says yes to "Did it go through?", quoting "Booked" (read: "Payee"' in outcome.message


@pytest.mark.parametrize(
    "steps",
    [
        [{"click": "Book", "expect": ASK}],
        [{"click": "Book", "expect": {"any": ["Paid", ASK]}}],
        [{"click": "Book", "expect": {"all": ["Payee", ASK]}}],
        [{"click": "Book", "expect": {"all": ["Paid", ASK]}}],
        [{"click": "Book"}, {"wait": {"all": [ASK, {"changed": True}]}}],
    ],
)
def test_ask_neither_verifies_alone_nor_overrules_a_rule(rig, steps):
    assert rig.steps(*steps, model=reads).status == "unverified"


@pytest.mark.parametrize(
    ("model", "expected"),
    [(lambda *_: YES, "refused condition_unknown"), (None, "refused condition_unknown"), (reads, "verified")],
)
def test_ask_decides_a_branch_only_with_a_quote_that_was_read(rig, model, expected):
    branch = {"if": ASK, "then": [{"wait": "Nope"}], "else": [{"wait": "Ready"}]}
    assert ending(rig.steps(branch, model=model)) == expected


def seeing(rig, move, **samples):
    class Sees(Honest):
        def spot(self, message):
            return dict(zip(("x", "y"), next(spots), strict=True), found=True)

        def description(self, message):
            return next(descriptions)

    spots, descriptions = cycle(samples.get("spots", ())), cycle(samples.get("descriptions", ()))
    rig.configure(model={"name": "eyes", "url": "http://127.0.0.1:1", "vision": True})
    model = Sees([("Open it", check("text", "Settings"), [move])], [check("text", "Settings")])
    return rig.do("Show the settings with the gear icon", model), model


@pytest.mark.parametrize("rig", ["pixels"], indirect=True)
@pytest.mark.parametrize(
    ("spots", "clicks"),
    [([(510, 310), (513, 308), (20, 20)], 1), ([(510, 310), (400, 310), (20, 20)], 0), ([(60, 195)], 0)],
    ids=["most agree", "none agree", "on a label"],
)
def test_an_icon_is_clicked_where_samples_agree_and_no_label_contradicts(rig, ledger, spots, clicks):
    icon = ledger.window.add(
        "button", "", Rect(498, 298, 28, 28), on_click=lambda: ledger.status.show("Settings")
    )
    outcome, _ = seeing(rig, ("point", "Ledger", "gear icon"), spots=spots)
    assert (icon.clicks, ledger.book.clicks, outcome.success) == (clicks, 0, bool(clicks))
    assert rig.pictures_sent


def test_a_description_keeps_what_samples_agree_on_and_ocr_has_read(rig):
    agreed = {"things": ["a button"], "texts": ["Book", "Paid"]}
    _, model = seeing(
        rig, ("describe", "Book"), descriptions=[agreed, agreed, {"things": ["a cat"], "texts": []}]
    )
    assert model.asked[-1][1]["impressions"][0].endswith(': a button, "book".')
