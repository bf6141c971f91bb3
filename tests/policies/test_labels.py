import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truehand.policies.labels import first_word_in, has_part, required_words, same_label
from truehand.policies.wording import only_negated

seeded = settings(derandomize=True, deadline=None, database=None)
labels = st.text("abcdefgÄéß保存 ", min_size=1).filter(str.strip)


@pytest.mark.parametrize(
    "seen", ["Saved.", "saved!", " SAVED:", "Saved…", "Saved...", "Ｓａｖｅｄ", "&Saved", "_Saved"]
)
def test_spellings_of_a_label(seen):
    assert same_label(seen, "Saved")


@pytest.mark.parametrize(
    ("seen", "wanted"),
    [("Not saved", "Saved"), ("Unsaved", "Saved"), ("Saved?", "Saved"), ("Save", "Saved"), ("1 0", "10")],
)
def test_other_labels(seen, wanted):
    assert not same_label(seen, wanted)


def test_a_bracketed_mnemonic_is_dropped_only_after_chinese():
    assert same_label("确定(O)", "确定") and not same_label("Plan (B)", "Plan")
    assert same_label("另存为...(A)", "另存为") and same_label("替换…(R)", "替换")


@seeded
@given(labels, st.sampled_from(["", ".", ":", "!", "…"]))
def test_case_form_spacing_and_end_marks_never_matter(label, mark):
    assert same_label(unicodedata.normalize("NFD", f" {label.upper()}{mark}"), label)


@seeded
@given(labels, labels)
def test_a_label_never_matches_a_longer_one(label, more):
    assert not same_label(label + more, label) and has_part(label + more, label)


@pytest.mark.parametrize(
    ("seen", "found"), [("Total: 100.", True), ("1000", False), ("100.50", False), ("1,100", False)]
)
def test_a_number_is_not_part_of_a_longer_one(seen, found):
    assert has_part(seen, "100") is found


@pytest.mark.parametrize(
    ("seen", "part", "negated"),
    [
        ("The file could not be saved", "saved", True),
        ("It wasn't saved", "saved", True),
        ("Unsaved changes", "saved", True),
        ("Saved: no", "saved", True),
        ("未保存", "保存", True),
        ("保存失败", "保存", True),
        ("Note saved", "saved", False),
        ("No errors. Saved", "saved", False),
        ("已保存", "保存", False),
    ],
)
def test_negations(seen, part, negated):
    assert only_negated(seen, part) is negated


@pytest.mark.parametrize(("text", "word"), [("Pay now", "pay"), ("Payee", None), ("全部删除", "删除")])
def test_destructive_words_stand_alone(text, word):
    assert first_word_in(text, ["pay", "删除"]) == word


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"(?i)^Version \d+\.\d+ is ready$", "is ready"),
        (r"colou?r (red|blue)", "colo"),
        (r"(very long words)? sent", "sent"),
        (r"ab{0,12345}c[a-z ]+", "a"),
        (r"已保存 \d+ 项", "已保存"),
        (r"Saved|Booked", None),
        (r"\x53aved", None),
        (r"[]abc]+", None),
        (r"\d+", None),
    ],
)
def test_the_words_that_a_pattern_needs(pattern, words):
    assert required_words(pattern) == words
