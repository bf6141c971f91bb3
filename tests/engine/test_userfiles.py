"""Files as people save them give the result meant, or a message that names the cause and the line."""

import os

import pytest

from truehand.formats.data import read_pairs, read_rows
from truehand.formats.text import BadFile, FileOptions, read_text
from truehand.formats.yaml import locate, parse_yaml


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[
            ("name: 一 Müller\n", encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ],
        ("收款人,金额\n张三,5\n", "gb18030"),
        ("click: 是\n", "gb18030"),
        ("Größe;Müller\n", "cp1252"),
        ("à l’été, informações, 5 €, “Zoë” – 20°C\n", "cp1252"),
        ("payee,amount\nPeña,1\nSøren,2\nIbáñez,3\n", "cp1252"),
        ("name\nÅngström\nNîmes\nTromsø\n", "cp1252"),
        ("payee,amount\n李四,12.50\nAcme,3\n", "gb18030"),
        ("payee,amount\nAyşe Yılmaz,5\nDoğan Şahin,7\n", "cp1254"),
        ("이름,금액\n김철수,5000\n이영희,300\n", "cp949"),
        ("a\nПривет, мир\n", "cp1251"),
        ("名前,こんにちは\n", "shift_jis"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(saved, text, encoding, newline):
    assert read_text(saved(text.replace("\n", newline).encode(encoding)), 1000) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("café Müller\n".encode() + b"caf\xe9\n", ":2: the text's encoding"),
        (b"PK\x03\x04\x14\0", "Office document"),
        (b"\0" * 100, "control character"),
        ("Jürgen Müller, Größe\n".encode("cp850"), "control character"),
        (b"x" * 2000, "larger than the limit"),
    ],
)
def test_what_is_not_surely_text_is_refused(saved, content, cause):
    with pytest.raises(BadFile, match=cause):
        read_text(saved(content), 1024)


def test_a_guessed_encoding_is_named_and_can_be_overridden(saved):
    path, guessed, told = saved("ad\nIşık\n".encode("cp1254")), FileOptions(), FileOptions("cp1252")
    assert read_text(path, 99, guessed) == "ad\nIşık\n" and "cp1254" in guessed.notes[0]
    assert (read_text(path, 99, told), told.notes) == ("ad\nIþýk\n", [])
    with pytest.raises(BadFile, match=":2: the text's encoding is not utf-8"):
        read_text(path, 99, FileOptions("utf-8"))


def test_missing_files_folders_and_pipes(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in {"absent": "no such file", ".": "folder", "pipe": "stream"}.items():
        with pytest.raises(BadFile, match=cause):
            read_text(tmp_path / name, 10)


@pytest.mark.parametrize(
    "typed",
    [
        "No",
        "007",
        "02:30",
        "1.10",
        "1e3",
        "null",
        "~",
        "2024-01-02",
        "{row.x}",
        "{row.First name}",
        r"C:\new",
    ],
)
def test_a_scalar_stays_as_typed(typed):
    assert parse_yaml(f"a: {typed}\n", "f") == {"a": typed}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("", None),
        ("a:\nb: ''", {"a": None, "b": ""}),
        ("a:\tb\t# note\n\t\n\t# note\nc:\n  -\td\t\n", {"a": "b", "c": ["d"]}),
        ("a:\n\xa0\xa0-\xa0b", {"a": ["b"]}),
        ("fill: {Payee: {row.payee}}", {"fill": {"Payee": "{row.payee}"}}),
        ('a: "C:\\\\new\\tb"', {"a": "C:\\new\tb"}),
        ('{\n\t"a": "\\ud83d\\ude00"\n}', {"a": "😀"}),
        ("a: 点击“保存”", {"a": "点击“保存”"}),
        ("---\na: b\n---\n", {"a": "b"}),
        ("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", {"a": {"p": "1", "q": "2"}, "b": {"p": "1", "q": "3"}}),
    ],
)
def test_yaml_gives_what_was_meant(text, value):
    assert parse_yaml(text, "f") == value


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("first: again", 'duplicate key "first", first used on line 1'),
        ("\tb: c", "tab"),
        ("b: “Save”", "curly quotes"),
        ("b: “Note: this”", "curly quotes"),
        ("b：保存", "full-width colon"),
        ("b:c", 'space after ":"'),
        ('b: "C:\\Users\\me"', "backslash"),
        ('b: "C:\\temp\\new"', "backslash"),
        ('b: "\\bword\\b"', "backslash"),
        ("b: {first} {last}", "braces"),
        ("b: {file: out/{name}.txt}", "braces"),
        ("b: *.pdf", "alias"),
        ("b: * * * * *", "YAML"),
        ("b: @daily", "reserves"),
        ("b: &Save", "anchor"),
        ("b: &x [*x]", "alias"),
        ("b: !!python/object:os.system x", "tag"),
        ("b: Order #5", "comment"),
        ("b: Error: none", 'another ":"'),
        ('b: "open', "never closed"),
        ("b: [one, two", "not closed"),
        ("b: 'it's'", "closing quote"),
        ("  b: c", "indentation"),
        ("---", "second document"),
        ("b: " + "[" * 5000, "nested more than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_yaml_slip_is_named_with_its_line(line, cause):
    with pytest.raises(BadFile, match=cause) as raised:
        parse_yaml(f"first: x\n{line}\nlast: y\n", "f")
    assert raised.value.line == 2


def test_aliases_cannot_multiply_or_nest_without_end():
    wide = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    deep = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99))
    for text, cause in ((wide, "100,000 values"), (deep, "levels deep")):
        with pytest.raises(BadFile, match=cause):
            parse_yaml(text, "f")


def test_positions():
    document = parse_yaml("# note\njobs:\n  a:\n    - click: x\n    - click: y\n      expect: z\n", "f")
    assert document["jobs"]["a"][1].line == 5
    assert locate(document, ("jobs", "a", 1, "Click", "expect", "text")) == (("jobs", "a", 1, "expect"), 6)


@pytest.mark.parametrize(
    "text",
    [
        'payee,amount\n"Ng, A","1,50"\nBo,007\n',
        "payee;amount\nNg, A;1,50\nBo;007",
        "payee\tamount\nNg, A\t1,50\nBo\t007\n",
        "sep=|\npayee|amount\nNg, A|1,50\nBo|007\n",
        "Payments, March\n\npayee;amount\n\nNg, A;1,50\n;\nBo;007\n\n",
        "Payments;;\npayee ; amount;\nNg, A ; 1,50;\npayee;amount\nBo;007;;\n",
        ";payee;amount\n;Ng, A;1,50\n;Bo;007\n",
    ],
)
def test_tables(saved, text):
    assert read_rows(saved(text)) == [{"payee": "Ng, A", "amount": "1,50"}, {"payee": "Bo", "amount": "007"}]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,b\n", []),
        ("name\nAl\n\nBo\n", [{"name": "Al"}, {"name": "Bo"}]),
        ("Our staff\n\nname\nAl\n", [{"name": "Al"}]),
        ("Name\nAcme\nBerg, Anna\n", [{"Name": "Acme"}, {"Name": "Berg, Anna"}]),
        ("Street\nQuay, 1\nMill, 2\n", [{"Street": "Quay, 1"}, {"Street": "Mill, 2"}]),
        ("Payments\na, b\nAl, 2\n", [{"a": "Al", "b": "2"}]),
        ("Payments\na,b\nAl,x\n", [{"a": "Al", "b": "x"}]),
        pytest.param("a,b\n" + "\r" * 200_000 + "x,1", [{"a": "x", "b": "1"}], id="carriage returns"),
        pytest.param("a" + "," * 1_000_000 + "\n", [], id="commas"),
        ("a,b,c\n1,2\n", [{"a": "1", "b": "2", "c": ""}]),
        ('a,b\n" x ","two\nlines"\n', [{"a": " x ", "b": "two\nlines"}]),
        ("Exported,2025-01-31\n\na,b,c\n1,2,3\n", [{"a": "1", "b": "2", "c": "3"}]),
    ],
)
def test_table_shapes(saved, text, rows):
    assert read_rows(saved(text)) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,A\n1,2\n", ':1: 2 columns are named "a"'),
        ("a,b\n1,2\nNg, A,3\n", ":3: this row has 3 values"),
        ("a,b\n1,2\n3,4\nTwo rows\n", ":4: .* stands alone"),
        ('a,b\n"1,2\n3,4\n', ":2: a quoted value"),
        ("a,b\nAl,2\nBo,4\nTotal,6\n", ":4: this row looks like a total"),
        ("a,b\n,$\nAl,2\n", ":2: this row looks like units"),
        ("Al,12.50\nBo,3\n", ":1: this row should name the columns"),
    ],
)
def test_doubtful_tables_are_refused(saved, text, message):
    with pytest.raises(BadFile, match=message):
        read_rows(saved(text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"Name": "Al", "Sum": 1.10, "At": "02:30"}'),
        ("a.yaml", "Name: Al\nSum: 1.10\nAt: 02:30"),
        ("a.yaml", "Name：Al\nSum：1.10\nAt：02:30"),
        ("a.csv", "Name,Sum,At\nAl,1.10,02:30"),
        ("a.csv", "Field;Value\nName;Al\nSum;1.10\nAt;02:30"),
        ("a.txt", "Order form\n\nName：Al\n- Sum : 1.10\n-----\nAt\t02:30\n"),
    ],
)
def test_pairs(saved, name, text):
    assert read_pairs(saved(text, name)) == {"Name": "Al", "Sum": "1.10", "At": "02:30"}


def test_the_jobs_columns_or_a_delimiter_settle_what_a_first_line_is(saved):
    path = saved("Staff\nname, city\nAl, Leith\n")
    assert read_rows(path, FileOptions(columns=["city"])) == [{"name": "Al", "city": "Leith"}]
    assert read_rows(path, FileOptions(delimiter=",")) == [{"name": "Al", "city": "Leith"}]
    assert read_rows(saved("Sum\n1,50\n"), FileOptions(columns=["sum"])) == [{"Sum": "1,50"}]
    titled = saved("Our staff\n\nName\nBerg,Anna\n")
    assert read_rows(titled, FileOptions(columns=["name"])) == [{"Name": "Berg,Anna"}]


def test_an_indented_line_continues_a_value(saved):
    assert read_pairs(saved("Address: 1 Quay\n  Leith\n", "a.txt")) == {"Address": "1 Quay\nLeith"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"a": 1,\n"a": 2}', ':2: the label "a" is there twice'),
        ("a.json", '{"a": 1,\n"b": [2]}', ':2: "b" holds several'),
        ("a.json", '{"a": 1,\n}', "not valid JSON"),
        ("a.csv", "Payee,City\nAl,Leith\n", "could be a label or the value"),
        ("a.csv", "a,b,c\n1,2,3\n4,5,6\n", "2 rows of values"),
        ("a.txt", "Address: 1 Quay\nLeith\n", ':2: "Leith" is not'),
        ("a.txt", "Nothing here\n", "no labels"),
    ],
)
def test_doubtful_pairs_are_refused(saved, name, text, message):
    with pytest.raises(BadFile, match=message):
        read_pairs(saved(text, name))
