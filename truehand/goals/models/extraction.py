"""A form's values out of prose. A value counts only if the document has it where the model says."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.run.endings import Declined
from truehand.goals.models.client import Model
from truehand.goals.models.replies import Extraction, Value, at_most
from truehand.goals.pairing import misplacement
from truehand.goals.words import quotes
from truehand.model.outcome import Json
from truehand.model.text import label_key

_ATTEMPTS = 2


async def extract(model: Model, document: str, labels: Sequence[str], *, needed: bool) -> list[Value]:
    """Raises `Declined` rather than leave out a value that could not be checked."""
    message: dict[str, object] = {"labels": list(labels), "document": document}
    limits: Json = {"values": {"maxItems": len(labels)}, "label": {"enum": list(labels)}}
    limits |= dict.fromkeys(("quote", "value"), at_most(len(document)))
    for _ in range(_ATTEMPTS):
        reply = await model.ask(Extraction, message, limits=limits)
        values = [each for each in reply.values if each.value.strip()]
        objection = objection_to(values, document, labels) if values or needed else None
        if not objection:
            names = {label_key(label): label for label in labels}
            return [each.model_copy(update={"label": names[label_key(each.label)]}) for each in values]
        message["objection"] = objection
    advice = 'Write the document as lines of "Label: value", which needs no model.'
    raise Declined("extraction_unfounded", f"{model.name} could not read the document. {objection}", advice)


def objection_to(values: Sequence[Value], document: str, labels: Sequence[str]) -> str | None:
    text, known = " ".join(document.split()), set(map(label_key, labels))
    for index, each in enumerate(values):
        quote, value = " ".join(each.quote.split()), " ".join(each.value.split())
        if label_key(each.label) not in known:
            return f'The form has no field "{each.label}".'
        if label_key(each.label) in (label_key(earlier.label) for earlier in values[:index]):
            return f'"{each.label}" was given two values.'
        if quote not in text:
            return f'The document does not say "{each.quote}".'
        if value not in quote or not quotes(text, value):
            return f'"{each.value}" does not stand in "{each.quote}".'
        if why := misplacement(text, value, each.label, labels):
            return why
    return None if values else "It found no value."
