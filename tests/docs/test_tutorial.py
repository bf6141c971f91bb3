import re

import pytest

from tests.docs.tutorial import Reader

pytestmark = [pytest.mark.desktop, pytest.mark.slow, pytest.mark.timeout(400)]


def test_the_tutorial_does_what_it_says(desktop):
    reader = Reader(desktop, hurried=True)
    reader.follow()

    assert {"File", "Edit", "Search"} <= set(reader.output_of("truehand see").split())
    assert "diary" in reader.output_of("truehand runs")
    lines = (reader.folder / "diary.txt").read_text().splitlines()
    assert len(lines) >= 2
    assert all(
        re.fullmatch(r"[\d: -]{20}All is well, and Truehand wrote this line\.", line) for line in lines
    )
