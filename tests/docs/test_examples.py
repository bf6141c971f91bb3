"""Every example, and every YAML block in the manual, is a configuration that loads."""

import re
import textwrap

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.docs.pages import PAGES, ROOT, blocks
from truehand.config import Configuration, load, parse
from truehand.config.schema import json_schema
from truehand.config.service import ServiceJob
from truehand.engine.spec.step import STEPS
from truehand.formats.yaml import parse_yaml

EXAMPLES = sorted([*ROOT.glob("examples/**/*.yaml"), ROOT / "deploy/config/truehand.yaml"])
BLOCKS = {
    f"{name}:{block.line}": block.text
    for name, text in PAGES.items()
    for block in blocks(text)
    if block.language in ("yaml", "yml")
}
BLOCKS |= {
    f"{name}:{inline}": inline
    for name, text in PAGES.items()
    for inline in re.findall(r"`(expect: [^`\n]+)`", text)
}
SOME_STEP = "steps: [{wait: Ready}]\n"


def under(key, text):
    return f"{key}:\n{textwrap.indent(text, '  ')}"


def whole_file(block):
    """A block may be a file, popup rules, steps, jobs, or the keys of one job or one step."""
    value = parse_yaml(block, "block")
    if isinstance(value, list):
        return under("popups", block) if "when" in value[0] else whole_file(under("steps", block))
    keys = set(value)
    if all(key in Configuration.keys() or key.startswith("x-") for key in keys):  # noqa: SIM118
        return block
    if keys <= set(ServiceJob.keys()):
        return under("jobs", under("job", block + ("" if "steps" in keys else SOME_STEP)))
    if all(isinstance(job, dict) and "steps" in job for job in value.values()):
        return under("jobs", block)
    verb = "" if keys & set(STEPS.kinds) else "  click: OK\n"
    return whole_file(f"-\n{verb}{textwrap.indent(block, '  ')}")


@pytest.fixture(scope="module")
def validator():
    schema = json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example(path, validator):
    loaded = load(path)
    assert loaded.jobs or loaded.popups
    validator.validate(YAML(typ="safe").load(path))


@pytest.mark.parametrize("place", BLOCKS)
def test_block(place, validator, tmp_path):
    text = whole_file(BLOCKS[place])
    for picture in re.findall(r"image: ([\w/.-]+)", text):
        (tmp_path / picture).parent.mkdir(exist_ok=True)
        (tmp_path / picture).touch()
    assert parse(text, tmp_path / "truehand.yaml").model_fields_set
    validator.validate(YAML(typ="safe").load(text))


@pytest.mark.parametrize(
    "wrong",
    [{"job": {}}, {"jobs": {"a": {"steps": [{"clik": "OK"}]}}}, {"jobs": {"a": {}}}, {"mqtt": {"node": "a"}}],
)
def test_the_schema_catches_mistakes(wrong, validator):
    assert not validator.is_valid(wrong)
