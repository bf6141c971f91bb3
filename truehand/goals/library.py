"""Verified goals, kept as jobs in the state folder. Each file is a whole configuration."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Any
from unicodedata import normalize

from truehand.config import Configuration, parse
from truehand.config.writing import free_name, render_inline, render_job
from truehand.engine.spec.settings import DESTRUCTIVE_WORDS, Job
from truehand.formats.text import read_text
from truehand.formats.yaml import MAX_BYTES, parse_yaml
from truehand.goals.run import GoalRun
from truehand.goals.words import HAN
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.policies.templates import expand

_FORMAT = 1
_OPENING, _CLOSING = "\"“「『《【‘'`", "\"”」』》】’'`"
_NO_NAME = re.compile("|".join(["[并和再或不别的]|然后", *(w for w in DESTRUCTIVE_WORDS if not w.isascii())]))


@dataclass(frozen=True, slots=True)
class Saved:
    path: Path
    text: str
    name: str
    written: Json
    """The job as it is in the file."""
    job: Job
    variables: dict[str, str]
    """With the values of the goal that matched."""


async def keep(
    run: GoalRun, steps: Sequence[Json], variables: Mapping[str, str], template: str, *, here: bool = False
) -> None:
    """A goal that is done stays done if it cannot be saved. With `here`, it is only for this folder."""
    context, by_rules = run.context, run.record["way"] == "rules"
    job: Json = {"description": template, "window": context.scope.name, "variables": dict(variables)}
    job = {key: value for key, value in job.items() if value} | {"steps": list(steps)}
    job, place = _from_home(job, run.goal), {"folder": _from_home(str(run.cwd))} if here else {}
    if context.run.services.redactor.value(job) != job:
        run.record["not_saved"] = "It has a secret in it."
    elif (folder := _folder(run)) and not context.dry_run:
        name = free_name(re.sub(r"\S*[/\\]", "", template), fallback="goal")[:40].strip("-_")
        check = _own_check(run) and _with_places(_own_check(run), variables)
        identity = (template, check, job.get("window"), *place.values())
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
        path = (folder / "everyday" if by_rules else folder) / f"{name}-{digest}.yaml"
        header = render_inline({"format": _FORMAT, "expect": check or None, **place})
        try:
            text = f"version: 1\nx-goal: {header}\n{render_job(name, job)}"
            await asyncio.to_thread(write, path, text)
            run.record |= {"saved": str(path), "job": job}
        except (OSError, BadInput) as error:
            run.record["not_saved"] = f"{path} could not be written: {error}"


def write(path: Path, text: str) -> None:
    parse(text, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{token_hex(4)}.tmp")
    draft.touch(0o600)
    draft.write_text(text, "utf-8")
    draft.replace(path)


def find(run: GoalRun) -> Saved | None:
    """The newest job whose description is this goal, but for its parameters. It blocks."""
    folder = _folder(run)
    for path in sorted(folder.glob("*.yaml") if folder else (), key=lambda each: -each.lstat().st_mtime):
        try:
            text = read_text(path, MAX_BYTES)
            document = parse_yaml(text, path)
            ((name, written),) = document["jobs"].items()
            values = _matched(written["description"], written.get("variables", {}), run.goal)
            header = document["x-goal"]
            if values is None or str(header["format"]) != str(_FORMAT):
                continue
        except BadInput as error:
            run.record.setdefault("unreadable", []).append(error.message)
            continue
        except (LookupError, TypeError, ValueError, AttributeError):
            continue
        same_check = expand(header.get("expect", ""), values) == _own_check(run)
        same_folder = header.get("folder") in (None, _from_home(str(run.cwd)))
        if same_check and same_folder and written.get("window") == run.context.scope.name:
            job = parse(text, path).jobs[name]
            return Saved(path, text, name, written, job, {**job.variables, **values})
    return None


def parametrised(goal: str, steps: Sequence[Json]) -> tuple[list[Json], dict[str, str], str]:
    """The steps and the goal with a variable for each value that the goal gave and a step entered."""
    entered = [
        (step[verb], step) for step in steps for verb in ("type", "select") if isinstance(step.get(verb), str)
    ]
    variables: dict[str, str] = {}
    for text, step in entered:
        overlaps = any(other != text and (other in text or text in other) for other, _ in entered if other)
        if (
            text
            and len(re.findall(_whole(text), goal)) == 1
            and not overlaps
            and text not in variables.values()
        ):
            label = step.get("into") or step.get("from")
            name = free_name(label if isinstance(label, str) else "", fallback="value").replace("-", "_")[:30]
            variables[name if name not in variables else f"{name}_{len(variables) + 1}"] = text
    return [_with_places(step, variables) for step in steps], variables, _with_places(goal, variables)


def _with_places(value: Any, variables: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        fixed = ("press", "scroll", "role", "regex", "as", "launch", "modifiers")
        return {key: item if key in fixed else _with_places(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_places(item, variables) for item in value]
    if isinstance(value, str) and variables:
        names = {text: name for name, text in variables.items()}
        return re.sub("|".join(map(_whole, names)), lambda found: f"{{{names[found[0]]}}}", value)
    return value


def _from_home(value: Any, goal: str = "") -> Any:
    """With ~ for the home folder, unless the goal spells that out, so the job can move to another."""
    if isinstance(value, dict):
        return {
            key: item if key == "type" else _title(item) if key == "window" else _from_home(item, goal)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_from_home(item, goal) for item in value]
    home = Path.home()
    if isinstance(value, str) and str(home) not in goal and Path(value).is_relative_to(home):
        return Path("~", Path(value).relative_to(home)).as_posix()
    return value


def _title(title: Any) -> Any:
    """A title may be a whole path. Nothing expands ~ there, and any part of it names the window."""
    in_home = isinstance(title, str) and Path(title).is_relative_to(Path.home())
    return str(Path(title).relative_to(Path.home())) if in_home else title


def _whole(text: str) -> str:
    return rf"(?<![A-Za-z0-9_])(?<!\d[.,]){re.escape(text)}(?![A-Za-z0-9_]|[.,]\d)"


def _matched(template: str, samples: Mapping[str, str], goal: str) -> dict[str, str] | None:
    """A parameter takes only what has the shape of its first value, so it cannot swallow a further clause."""
    parts = re.split(r"\{(" + "|".join(map(re.escape, samples)) + r")\}", template) if samples else [template]
    parts[-1] = parts[-1].rstrip(" .!。！")
    pattern = "".join(
        f"({_shape(samples[part], parts[index - 1][-1:])})" if index % 2 else f"(?i:{_loosely(part)})"
        for index, part in enumerate(parts)
    )
    found = re.fullmatch(pattern, goal.rstrip(" .!。！"))
    if found is None:
        return None
    values = dict(zip(parts[1::2], found.groups(), strict=True))
    unquoted = [
        name for index, name in enumerate(parts) if index % 2 and not _opens_quote(parts[index - 1][-1:])
    ]
    suspect = any(values[name] != samples[name] and _NO_NAME.search(values[name]) for name in unquoted)
    return None if suspect else values


def _loosely(text: str) -> str:
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))


def _opens_quote(character: str) -> bool:
    return bool(character) and character in _OPENING


def _shape(sample: str, before: str) -> str:
    if _opens_quote(before):
        return f"[^{_CLOSING[_OPENING.index(before)]}]+"
    name = r"[A-ZÀ-Þ][\w'’-]*"
    shapes: tuple[str, ...] = (
        r"\d+(?:[.,]\d+)*",
        r"[\w.+-]+@[\w.-]+",
        rf"{name}(?: {name}){{0,3}}",
        f"[{HAN}]{{1,4}}",
    )
    shapes += (r"[~/][!-+\--:<-~]+", r"[A-Za-z0-9_-]+\.[A-Za-z0-9]+")
    return next(
        (shape for shape in shapes if re.fullmatch(shape, normalize("NFC", sample))), re.escape(sample)
    )


def _own_check(run: GoalRun) -> str:
    return run.step.expect.describe() if run.step.expect else ""


def _folder(run: GoalRun) -> Path | None:
    settings = run.context.settings
    return settings.state_dir / "goals" if isinstance(settings, Configuration) else None
