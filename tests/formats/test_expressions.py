"""What expressions come to, and what they cannot do."""

import pytest

from truehand.formats.expressions import parse
from truehand.model.errors import BadInput

VARIABLES = {
    "row.net": "1,000.10",
    "row.Due date": "04.03.2025",
    "row.金额": "¥12.50",
    "today": "2025-01-31",
    "ten": "10",
    "nine": "9",
    "done": "false",
    "evil": "1) + __import__('os').getpid(",
    "found": '[{"sum": "1.10"}, {"sum": ""}, {"sum": "2.20"}]',
}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("round(number(row.net) * 1.2, 2)", "1200.12"),
        ("0.1 + 0.2", "0.3"),
        ("0.12345678901234567891 * 1", "0.12345678901234567891"),
        ("round(2.675, 2)", "2.68"),
        ("round(-0.001, 2)", "0.00"),
        ("1000 / 0.1", "10000"),
        ("row.金额 * 2", "25.00"),
        ("number('(1.234,50 €)', ',')", "-1234.50"),
        ("number('12.5%') + number('−１')", "-0.875"),
        ("ten > nine and ten == 10.0 and not done", "true"),
        ("ten + 1", "11"),
        ("number('1.25E+03')", "1250"),
        ("'INV-' + ten + text(7, '000')", "INV-10007"),
        ("f'{ten}/{nine * 1.5}'", "10/13.5"),
        ("today + 30", "2025-03-02"),
        ("date(row['Due date']) - today", "32"),
        ("text(add_months(today, 1), 'dd.mm.yyyy')", "28.02.2025"),
        ("date('03/04/2025', 'mdy') == date('2025年3月4日') == date('4 Mar 2025')", "true"),
        ("'big' if ten in [9, 10] else 'small'", "big"),
        ("upper(split('a b')[-1]) + today[:4]", "B2025"),
        (r"find('No 17', r'No (\d+)')", "17"),
        ("sum(found, 'sum') / count(found)", "1.10"),
        ("evil", VARIABLES["evil"]),
    ],
)
def test_values(source, value):
    assert parse(source).value(VARIABLES) == value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("number('12,50')", "decimal comma"),
        ("number('')", "not a number"),
        ("number(evil)", "not a number"),
        ("date('03/04/2025')", "two dates"),
        ("date('2025-02-30')", "not a date"),
        ("ten + nine", "a sum or a text"),
        ("ten / 0", "divides by zero"),
        ("missing", "has no value"),
        ("ten.__class__", "has no value"),
        ("'a' * 999999999", "not a number"),
        ("1e90 * 1e90", "out of range"),
        ("round()", "wrong kind or number"),
        ("replace(replace(replace(evil, '', evil), '', evil), '', evil * 1)", "not a number"),
        ("replace(replace(replace(replace(evil, '', evil), '', evil), '', evil), '', evil)", "longer than"),
    ],
)
def test_what_cannot_be_worked_out_says_why(source, cause):
    with pytest.raises(BadInput, match=cause):
        parse(source).value(VARIABLES)


@pytest.mark.parametrize(
    "source",
    [
        *("__import__('os')", "open('x')", "ten.upper()", "().__class__", "9 ** 9", "[x for x in ten]"),
        *("lambda: 1", "(x := 1)", "f'{ten:999999999}'", "ten = 1", "{ten} > 5", "'{ten}' == '10'"),
        *("1 +" * 600 + "1", "-" * 1900 + "1", "'x'" * 700),
    ],
    ids=lambda source: source[:20],
)
def test_what_is_no_expression_is_refused_before_it_runs(source):
    with pytest.raises(ValueError, match=r"expression|cannot be called"):
        parse(source)
