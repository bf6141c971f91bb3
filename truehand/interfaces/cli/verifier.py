"""`truehand verifier`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from truehand.interfaces.cli.history import ask
from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.output import counted, print_json, say, table
from truehand.model.errors import BadInput

if TYPE_CHECKING:
    from truehand.goals.learned.examples import Example
    from truehand.journal.history import History
    from truehand.model.outcome import Json

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

group = typer.Typer(help="Train and serve a second opinion on a goal's actions.", rich_markup_mode=None)

Files = Annotated[list[Path], typer.Argument(metavar="EXAMPLES...", help="Files that `export` wrote.")]
Folder = Annotated[
    Path | None,
    typer.Option("--verifier", metavar="FOLDER", help="A trained verifier. Default: the configured one."),
]


@group.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Such as examples.jsonl.")],
    synthetic: Annotated[bool, typer.Option(help="Add wrong actions, made from the right ones.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write labelled examples from the journal."""
    loaded = configuration(config)
    if file.is_dir() or not file.parent.is_dir():
        raise BadInput(f"{file} is a folder." if file.is_dir() else f"There is no folder {file.parent}.")
    if file.exists() and not (force and file.is_file()):
        raise BadInput(f"{file} exists already.", "Give another name, or --force to replace it.")

    from truehand.goals.learned.examples import write_examples
    from truehand.goals.learned.export import examples_from
    from truehand.observers.text import open_reader

    async def gather(history: History) -> tuple[list[Example], Counter[str]]:
        async with open_reader(loaded.ocr.languages, loaded.ocr.engine) as reader:
            return await examples_from(history, loaded, reader, synthetic=synthetic)

    examples, left_out = ask(loaded, gather)
    omitted = f"Left out: {_tally(left_out)}." if left_out else ""
    if not examples:
        raise BadInput(
            f"The journal has no examples. {omitted}".strip(), "Run jobs or goals on a desktop first."
        )
    write_examples(file, examples)
    sources, programs = Counter(e.source for e in examples), Counter(e.program for e in examples)
    if as_json:
        print_json(
            {"examples": len(examples), "sources": sources, "programs": programs, "left_out": left_out}
        )
    else:
        say(f"Wrote {counted(len(examples), 'example')} to {file}: {_tally(sources)}.")
        say(f"Programs: {_tally(programs)}. {omitted}".strip())


@group.command()
def train(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="PROGRAM", help="Keep it for `evaluate`; may be repeated.")
    ] = None,
    encoder: Annotated[str, typer.Option(metavar="NAME", help="On Hugging Face, or a folder.")] = ENCODER,
    epochs: Annotated[int, typer.Option(metavar="N", min=0, max=1000, help="0 trains only the head.")] = 2,
    threads: Annotated[int, typer.Option(metavar="N", min=1, max=256)] = 1,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32)] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a verifier on exported examples."""
    from truehand.goals.learned.card import require_extra
    from truehand.goals.learned.examples import read_examples
    from truehand.goals.learned.splitting import split, without
    from truehand.model.serial import to_json

    require_extra()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise BadInput(f"{output} exists already.", "Give a new folder as --output.")
    parts = split(without(read_examples(files), hold_out or ()), seed)
    output.parent.mkdir(parents=True, exist_ok=True)
    say(f"Training on {len(parts[0])} examples, and validating on {len(parts[1])}.", stderr=True)

    from truehand.goals.learned import training

    card = training.train(
        parts,
        output.resolve(),
        encoder=encoder,
        epochs=epochs,
        threads=threads,
        seed=seed,
        progress=lambda line: say(line, stderr=True),
    )
    if as_json:
        print_json({"folder": str(output), **to_json(card)})
    else:
        say(f"Kept epoch {card.epoch} in {output}. It judges: {', '.join(card.verbs) or 'no action'}.")


@group.command()
def evaluate(
    files: Files,
    folder: Folder = None,
    seen: Annotated[bool, typer.Option("--seen", help="Include programs that it was trained on.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a verifier with the rules alone, on programs that it was not trained on."""
    from truehand.goals.learned import evaluation
    from truehand.goals.learned.card import read_card
    from truehand.goals.learned.examples import read_examples
    from truehand.goals.learned.local import open_folder

    place = _place(folder, config)
    card, everything = read_card(place), read_examples(files)
    examples = [example for example in everything if seen or example.program not in card.programs]
    if not everything:
        raise BadInput("The files have no examples.")
    if not examples:
        advice = "Train with --hold-out PROGRAM. --seen evaluates on them anyway, which flatters it."
        raise BadInput("It was trained on every program in these examples.", advice)
    report = complete(evaluation.evaluate(examples, open_folder(place).judge))
    report["trained_on"] = sorted(report["programs"].keys() & set(card.programs))
    if as_json:
        print_json(report)
    else:
        _print_report(report)


@group.command()
def serve(
    folder: Folder = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8739,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer POST /verify on this machine's loopback address."""
    from truehand.goals.learned.local import open_folder
    from truehand.goals.learned.tokens import token_to_demand
    from truehand.interfaces.web import verifier_server

    classifier = open_folder(_place(folder, config))
    token, source = token_to_demand()

    def announce(url: str) -> None:
        if as_json:
            print_json({"url": f"{url}/verify", "token_source": source}, one_line=True)
        else:
            say(f"Serving on {url}/verify. The token is in {source}. Ctrl-C ends this.", stderr=True)

    complete(verifier_server.serve(classifier, port, token, announce))


def _place(folder: Path | None, config: Path | None) -> Path:
    if folder:
        return folder
    loaded = configuration(config)
    if not loaded.verifier or "://" in loaded.verifier:
        raise BadInput("The configuration's `verifier` names no folder.", "Give --verifier FOLDER.")
    return loaded.base_dir / Path(loaded.verifier).expanduser()


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.most_common())


def _print_report(report: Json) -> None:
    def row(name: str, passing: Json, areas: Json) -> list[str]:
        total = passing["examples"]
        shares = (
            f"{passing[by]} ({passing[by] / max(total, 1):.0%})" for by in ("rules", "classifier", "both")
        )
        curve = " / ".join(f"{area:.2f}" for area in areas.values() if area is not None)
        return [name, str(total), *shares, curve]

    def pair(name: str, summary: Json) -> list[list[str]]:
        return [
            row(f"{name}: right", summary["right"], {}),
            row(f"{name}: wrong", summary["wrong"], summary["auc"]),
        ]

    rows = pair("All", report)
    rows += [row(name, each, each["auc"]) for name, each in report["sources"].items()]
    rows += [line for name, each in report["programs"].items() for line in pair(name, each)]
    rows += [line for name, each in report["sub_goals"].items() for line in pair(f"{name} sub-goals", each)]
    say("Actions that would run unasked. AUC: the rules / the classifier / it without the sub-goal.")
    table(("Actions", "Examples", "Rules", "Classifier", "Both", "AUC"), rows)
    if report["no_opinion"]:
        say(f"The classifier had no opinion on {report['no_opinion']}, and so let them pass.")
    if report["trained_on"]:
        say(("warning: ", "bold yellow"), f"It was trained on {', '.join(report['trained_on'])}.")
