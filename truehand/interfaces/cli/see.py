"""`truehand see` and `truehand find`. They only look, so they work beside a daemon."""

from __future__ import annotations

import re
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.output import print_json, say, table
from truehand.model.errors import BadInput, DisplayUnavailable
from truehand.model.outcome import Json

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.engine.screen.inspect import Survey
    from truehand.model.frame import Frame, Pixels
    from truehand.model.geometry import PixelBox

ImageOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Look at a picture, not the screen.")]


def see(
    image: ImageOption = None,
    window: Annotated[str | None, typer.Option(metavar="NAME", help="Only this window.")] = None,
    lang: Annotated[str | None, typer.Option(metavar="en,zh-Hans", help="The languages to read.")] = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save a picture with each element's id on it.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the labels and controls on the screen or in a picture."""
    from truehand.engine.screen import inspect

    if image and window:
        raise BadInput("--window is for the screen: a picture has no windows.")
    if image and annotate and annotate.exists() and image.exists() and annotate.samefile(image):
        raise BadInput(f"--annotate would overwrite {image}, the picture being read.", "Name another file.")
    seen = complete(_survey(_settings(config, image), image, window, re.findall(r"[^\s,+]+", lang or "")))
    if annotate:
        _save(inspect.annotate(seen), annotate)
    if as_json:
        print_json(seen.to_json())
        return
    _print_elements(seen)
    if annotate:
        say((f"Marked in {annotate}", "dim"))


def find(
    template: Annotated[Path | None, typer.Option(metavar="FILE", help="The picture to look for.")] = None,
    text: Annotated[str | None, typer.Option(metavar="LABEL", help="The label to look for.")] = None,
    image: ImageOption = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="0..1", min=0.5, max=1, help="The least confidence. Default: 0.9.")
    ] = None,
    any_theme: Annotated[bool, typer.Option("--any-theme", help="Match its shape in any colours.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find every copy of a picture, or the first of a label. Exits 1 if there is none."""
    if template and text is None:
        matches = complete(_matches(template, image, threshold, any_theme, config))
    elif text and not template:
        matches = complete(_first_label(text, image, config))
    else:
        raise BadInput("Say what to look for: either --template FILE or --text LABEL.")
    if as_json:
        print_json({"matches": matches})
    elif matches:
        rows = [
            (_pair(match["center"]), _size(match["box"]), f"{match['confidence']:.2f}", f"{match['scale']:g}")
            for match in matches
        ]
        table(("Centre", "Size", "Confidence", "Scale"), rows)
    else:
        say(f"{template or text} is not {f'in {image}' if image else 'on the screen'}.")
    raise typer.Exit(0 if matches else 1)


def _settings(path: Path | None, image: Path | None) -> Configuration:
    """Reading a picture must not depend on whatever configuration lies in the current folder."""
    from truehand.config import Configuration

    return Configuration() if image and not path else configuration(path)


async def _survey(settings: Configuration, image: Path | None, window: str | None, lang: list[str]) -> Survey:
    from truehand.engine.screen.inspect import survey_desktop, survey_picture
    from truehand.observers.pictures import load_picture
    from truehand.observers.text import open_reader

    reading = open_reader(lang or settings.ocr.languages, settings.ocr.engine)
    if image:
        pixels = load_picture(image)
        async with reading as reader:
            return await survey_picture(pixels, reader)
    async with settings.open_desktop() as desktop, reading as reader:
        return await survey_desktop(desktop, reader, window, settings.guards.sensitive)


async def _matches(
    template: Path, image: Path | None, threshold: float | None, any_theme: bool, config: Path | None
) -> list[Json]:
    from truehand.observers.images import THRESHOLD, ImageFinder, Template

    wanted, frame = Template.load(template), await _frame(image, config)
    matches = await ImageFinder().find(
        frame, wanted, frame.box, threshold=threshold or THRESHOLD, any_theme=any_theme, every_scale=True
    )
    return [
        _place(frame, m.box, m.confidence) | {"scale": m.scale, "margin": round(m.margin, 3)} for m in matches
    ]


async def _first_label(label: str, image: Path | None, config: Path | None) -> list[Json]:
    from truehand.observers.text import open_reader
    from truehand.policies.labels import same_label

    frame, ocr = await _frame(image, config), _settings(config, image).ocr
    async with open_reader(ocr.languages, ocr.engine) as reader:
        line = await reader.find_first(frame, frame.box, label, lambda seen: same_label(seen, label))
    return [_place(frame, line.box, line.confidence) | {"scale": 1.0, "text": line.text}] if line else []


def _place(frame: Frame, box: PixelBox, confidence: float) -> Json:
    rect = frame.layout.to_desktop(box)
    return {
        "box": rect.as_tuple(),
        "center": (rect.center.x, rect.center.y),
        "confidence": round(confidence, 3),
    }


async def _frame(image: Path | None, config: Path | None) -> Frame:
    from truehand.model.frame import Frame
    from truehand.observers.pictures import load_picture

    if image:
        return Frame.of(load_picture(image))
    async with configuration(config).open_desktop() as desktop:
        if obstacle := await desktop.capture.obstacle():
            raise DisplayUnavailable(f"The display is unavailable: {obstacle}.")
        return await desktop.capture.frame()


def _save(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    try:
        Image.fromarray(pixels[..., ::-1]).save(path, None if path.suffix else "PNG")
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be written: {getattr(error, 'strerror', None) or error}.") from None


def _print_elements(seen: Survey) -> None:
    if not seen.elements:
        say("No text or controls were found.")
    for window, elements in groupby(seen.elements.items(), key=lambda item: item[1].window):
        if window:
            say((window.title or window.kind, "bold underline"), (f"  {window.app}", "dim"))
        rows = []
        for name, element in elements:
            node, rect = element.node, element.rect
            kind = " ".join([element.role or "text", *sorted(element.states - {"editable"})])
            value = f' = "{node.value[:60]}"' if node and node.value else ""
            place = _pair((rect.center.x, rect.center.y)), _size(rect.as_tuple())
            sureness = f"{element.confidence:.2f} {element.source}"
            rows.append(((str(name), "cyan"), *place, (sureness, "dim"), kind, element.text + value))
        table(("Id", "Centre", "Size", "Read by", "Kind", "Text"), rows, indent=2 if window else 0)


def _pair(point: tuple[int, int]) -> str:
    return f"{point[0]},{point[1]}"


def _size(box: tuple[int, int, int, int]) -> str:
    return f"{box[2]}×{box[3]}"
