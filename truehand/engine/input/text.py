"""Text that is to be typed, and which of its tabs and line breaks are meant as keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from truehand.engine.guards.redaction import MASK
from truehand.engine.guards.secrets import Secret
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.model.errors import InputRefused
from truehand.model.screen import Listing, Node
from truehand.policies.templates import placeholders

_KEYS = frozenset("\t\n")


@dataclass(frozen=True, slots=True)
class Typed:
    text: str
    secret: bool = False
    in_data: frozenset[str] = frozenset()
    """The tab and the line break, if they came with a variable, a secret or a file. They are no keys."""

    @classmethod
    def of(cls, context: StepContext, value: str | Secret, written: str | Secret | None = None) -> Typed:
        """`written` is the value as the job has it, or None if it came from a file."""
        if isinstance(value, Secret):
            text = context.run.secrets[value.secret]
            return cls(_newlines(text), True, _KEYS & set(_newlines(text)))
        data = _filled_in(written, context.variables) if isinstance(written, str) else value
        return cls(_newlines(value), False, _KEYS & set(_newlines(data)))

    @property
    def has_keys(self) -> bool:
        """Enter may submit and Tab may leave the field, so such text is never typed twice."""
        return bool(_KEYS & set(self.text))

    @property
    def is_option(self) -> bool:
        """Whether it could be an entry of a list."""
        return bool(self.text.strip()) and not (self.secret or self.has_keys)

    def before_keys(self) -> tuple[Typed, str]:
        """The named field's own value, and the rest from the first key on."""
        end = min(self.text.find(key) for key in _KEYS if key in self.text)
        return Typed(self.text[:end], self.secret), self.text[end:]

    def quote(self, text: str | None = None) -> str:
        text = self.text if text is None else text
        return MASK if self.secret else f'"{text[:120]}…"' if len(text) > 120 else f'"{text}"'

    async def check_typable(self, context: StepContext) -> None:
        if "\t" in self.in_data:
            raise Refusal(
                "cannot_type",
                f"The value {self.quote()} has a tab in it. That key would leave the field.",
                "Take the tab out of the data. Only a tab that is written in the step itself is a key.",
            )
        try:
            if not context.dry_run:
                await context.desk.desktop.input.prepare(self.text)
        except InputRefused as refused:
            message = "The secret has a character that cannot be typed." if self.secret else refused.message
            raise Refusal("cannot_type", message, refused.suggestion) from None

    def check_lines(self, place: str, *, multiline: bool) -> None:
        # After a Tab that the job wrote, the rest goes to a field of which nothing is known.
        if self.in_data and (not multiline or "\t" in self.text):
            raise Refusal(
                "cannot_type",
                f"The value {self.quote()} has a line break in it, and {place} is not known to take several"
                " lines. Enter could submit the form there.",
                "Take the line break out of the data, or name a field of several lines with `into`.",
            )

    def line_break(self, node: Node | None, nodes: Sequence[Node]) -> tuple[str, ...] | None:
        """On a web page Enter may send what a text area holds, and Shift+Enter never does."""
        may_send = self.in_data and node and node.role == "textbox" and Listing(nodes).is_in_page(node)
        return ("shift", "enter") if may_send else None


def _newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _filled_in(template: str, variables: Mapping[str, str]) -> str:
    return "".join(variables.get(name, "") for name in placeholders(template))
