"""Each door finishes the editor and form jobs on real programs, with no configuration file."""

import json

import pytest

from tests.interfaces.doors.support import PATIENT, call, ending, mcp_client, run_python, serving
from tests.support import real_jobs

pytestmark = [pytest.mark.desktop, pytest.mark.timeout(600)]
JOBS = (real_jobs.save_as_in_editor, real_jobs.web_form_from_document)


async def test_the_sdks_client_with_a_call_for_each_step(desktop, tmp_path):
    async with mcp_client(desktop.env, tmp_path) as client:
        for set_up in JOBS:
            with set_up(desktop) as job:
                for step in job.steps:
                    (verb, target), *keys = step.items()
                    result = await call(
                        client, verb, target=target, window=job.window, **dict(keys), **PATIENT
                    )
                    checked = "expect" in step or verb != "click"
                    assert ending(result) == ("verified" if checked else "unverified no_expectation")
                    if step is job.steps[0]:
                        await observed_in_under_4_kb(client, job.window)
                assert job.result() == job.wanted


async def observed_in_under_4_kb(client, window):
    seen = await client.call_tool("observe", {"window": window})
    sizes = len(seen.content[0].text.encode()), len(json.dumps(seen.structured_content).encode())
    print(f"observe of {window}: {sizes} bytes")
    assert {"menuitem", "button"} & {element["role"] for element in seen.structured_content["elements"]}
    assert max(sizes) < 4000


@pytest.mark.slow
def test_the_python_api(desktop, tmp_path):
    with JOBS[0](desktop) as editor:
        note = editor.steps[-1]["expect"]
        script = f"""if True:
            import truehand
            with truehand.connect(window="Mousepad", timeout=60) as desk:
                desk.type({real_jobs.NOTE!r})
                desk.do({{"click": "File"}}, {{"click": "Save As", "expect": {{"window": "Save As"}}}})
                desk.type("note.txt", into="Name")
                desk.click("Save", check=False)
                print(desk.verify({note!r}).status)
        """
        assert run_python(script, desktop.env, tmp_path) == "verified\n"
        assert editor.result() == editor.wanted
    with JOBS[1](desktop) as form:
        script = f"""if True:
            import asyncio, pathlib, truehand
            async def main():
                async with truehand.connect(timeout=60) as desk:
                    form = desk.window("Order form")
                    await form.fill(pathlib.Path({form.steps[0]["fill"]!r}))
                    (button,) = (await form.see()).find("Send order")
                    print((await form.click(button, expect="Order received")).status)
            asyncio.run(main())
        """
        assert run_python(script, desktop.env, tmp_path) == "verified\n"
        assert form.result() == form.wanted


@pytest.mark.slow
def test_curl(desktop, tmp_path):
    with serving(desktop.env, tmp_path) as http:
        for set_up in JOBS:
            with set_up(desktop) as job:
                code, result = http.curl("/act", job.as_job())
                assert (code, ending(result)) == (200, "verified"), result["message"]
                assert job.result() == job.wanted
