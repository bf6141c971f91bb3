"""The slips that people make in YAML, each as a cause and a suggestion in plain words."""

from __future__ import annotations

import re

from ruamel.yaml.error import MarkedYAMLError

Slip = tuple[str, str]

QUOTE_IT = "If it is meant as text, put the whole value in quotes."
_BACKSLASH = (
    "a backslash between double quotes starts an escape such as \\n",
    "Put Windows paths and regular expressions in 'single quotes', or double each backslash.",
)
_CURLY = (
    "curly quotes are not quotes in YAML",
    "Use straight quotes (\" or '). If the curly ones belong to the text, put straight ones round them.",
)
_KEY = r"(?:^[\s-]*|[{,]\s*)[\w-]+"
_VALUE = r"(?:^\s*-|:)\s+"
_IN_KEYS: tuple[tuple[str, Slip], ...] = (
    (r"^```", ("this is a Markdown fence, not YAML", "Remove the ``` lines.")),
    (r"^ *\t", ("this line is indented with a tab", "Indent with spaces only.")),
    (r"^[ -]*\u3000", ("this line is indented with a full-width space", "Indent with ordinary spaces.")),
    (_KEY + r"\s*：", ('a full-width colon "：" follows the key', 'Write ": " (a plain colon and a space).')),
    (r"^\s*[–—•－]\s", ("this line begins with a dash or bullet that is not a hyphen", 'Write "- ".')),
    (r"^\s*-[^\W\d]", ('there is no space after "-"', 'Begin each item of a list with "- ".')),
    (_KEY + r":(?![/\\])[^ \t]", ('there is no plain space after ":"', 'Write "key: value".')),
    (r"^[\s-]*[\w-]+\s*=", ('"=" does not set a key in YAML', 'Write "key: value".')),
    (r":\s+[\[{][^\"']*，", ('a full-width comma "，" separates items', 'Write ", ".')),
)
_IN_VALUES: tuple[tuple[str, Slip], ...] = (
    (_VALUE + "[“”„‘’]", _CURLY),
    (
        r"\S\{[\w. ]+\}|\{[\w. ]+\} *[^\s,\]}#]",
        ("braces in a value without quotes are read as YAML", QUOTE_IT),
    ),
    (_VALUE + r"[*&!@%`|>]\S", ("this value begins with a sign that YAML reserves", QUOTE_IT)),
    (r"^[\s-]*[\w-]+:\s+[^\s\"'{\[#][^#]*:(\s|$)", ('this value holds another ":"', QUOTE_IT)),
    (r"\S\t+[^\s#]", ("this value holds a tab", QUOTE_IT)),
)
_UNFINISHED = {
    "quoted scalar": ("the quote that opens here is never closed", "Close it with the same straight quote."),
    "flow mapping": ('the "{" that opens here is not closed, or a comma is missing', QUOTE_IT),
    "flow sequence": ('the "[" that opens here is not closed, or a comma is missing', QUOTE_IT),
    "simple key": ('this line has no ": "', 'Write "key: value".'),
}


def in_keys(line: str) -> Slip | None:
    """A slip that makes a line valid YAML with another meaning, or no YAML at all."""
    return _first(_IN_KEYS, re.sub(r"\"[^\"]*\"|'[^']*'|(^|\s)#.*", " ", line).rstrip())


def in_scalar(source: str, style: str | None, following: str) -> Slip | None:
    """A slip that would silently change one value, given as it was typed."""
    if style == '"':
        path = re.match(r'"([A-Za-z]:|\.\.?|~|%\w+%|\\\\[\w.-]+)\\[^\\"]', source)
        return _BACKSLASH if path or re.search(r"\\[0abefvNLP_]", source.replace("\\\\", "")) else None
    if style or not source:
        return None
    if re.fullmatch("[“”„‘’][^“”„]*[“”‘’\"']", source):
        return _CURLY
    if re.match(r" #\d", following):
        return f'" #" starts a comment, which would cut this value down to "{source}"', QUOTE_IT
    return None


def explain(error: MarkedYAMLError, lines: list[str]) -> tuple[int, str, str]:
    """The line, cause and suggestion for a parser's error. The slip is often just before where it stopped."""
    stopped = min(error.problem_mark.line, len(lines) - 1)
    began = error.context_mark.line if error.context_mark else stopped
    if "escape" in error.problem:
        return stopped + 1, *_BACKSLASH
    unfinished = next((slip for name, slip in _UNFINISHED.items() if name in (error.context or "")), None)
    earlier = next((n for n in reversed(range(stopped)) if lines[n].strip()[:1] not in "#"), stopped)
    for number in (began, stopped) if unfinished else (stopped, earlier):
        line = lines[number][:500]
        if slip := in_keys(line) or _first(_IN_VALUES, re.sub(r"\"[^\"]*\"|'[^']*'", "", line)):
            return number + 1, *slip
    if unfinished:
        return began + 1, *unfinished
    if lines[earlier].count('"') % 2:
        return earlier + 1, *_UNFINISHED["quoted scalar"]
    if "<scalar>" in error.problem and lines[stopped][: error.problem_mark.column].strip():
        return stopped + 1, "text follows a closing quote or bracket", QUOTE_IT
    if "mapping values" in error.problem and ":" not in lines[earlier]:
        return earlier + 1, *_UNFINISHED["simple key"]
    if "block" in (error.context or "") or "not allowed here" in error.problem:
        return (
            stopped + 1,
            "this line's indentation does not fit the lines above it",
            'Keys of one block start in the same column, and so do the "-" of one list.',
        )
    return stopped + 1, f"this is not valid YAML: {error.problem}", QUOTE_IT


def _first(slips: tuple[tuple[str, Slip], ...], line: str) -> Slip | None:
    return next((slip for pattern, slip in slips if re.search(pattern, line[:500])), None)
