"""Reading a cases file, and filling its cells in."""

import csv
import io
import json
import random
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from pytest_claw.errors import InputError
from pytest_claw.formats import read_tasks
from pytest_claw.gateway import shapes
from pytest_claw.spreadsheet import parse_number
from pytest_claw.task.placeholders import Filler
from pytest_claw.task.texts import with_texts


@pytest.fixture
def read(tmp_path):
    def read(rows, name="c.csv", definition='prompt: "{{ say }}"'):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(rows.encode())
        (tmp_path / "task.yaml").write_text(f"Cases: {name}\n{definition}")
        return read_tasks(tmp_path)

    return read


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("c.csv", "id,say\n007,1.10\n8,no\n"),
        ("c.CSV", "\ufeffTickets;\r\n\r\nSAY ;Id\r\n1.10;007\r\n;\r\nno;8\r\n"),
        ("c.jsonl", '\ufeff{"id": "007", "say": 1.10}\r\n\r\n{"ID": 8, "Say": "no"}'),
        ("c.csv", ",id,say,lang,\n0,007,1.10,en,\n1,8,no,id,\n"),
        ("c.json", '[{"id": "007", "say": 1.10}, {"id": 8, "say": "no"}]'),
        ("c.yaml", "- {id: 007, say: 1.10}\n-\n- {ID: 8, Say: no}"),
        ("c.yaml", "- {id: 007, <<: {say: 1.10}}\n- {id: 8, say: no, note: ''}"),
    ],
)
def test_every_form_gives_the_text_as_written(read, name, rows):
    tasks = read(rows, name)
    assert [(task.case["id"], task.prompt) for task in tasks] == [("007", "1.10"), ("8", "no")]


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("c.csv", "id,say\na,x\na,y", "line 3: the id 'a' repeats that of line 2"),
        ("c.csv", "id,say\na b,x\nA/b,y", "'A/b' is too like 'a b' of line 2"),
        ("c.csv", "id,say\n,x", "line 2: this row has no `id`"),
        ("c.csv", "id,say,note\na,x,\nb,Hi, Ann,", "line 3: has more cells than the header"),
        ("c.csv", "id,say,note\na,$1,200,\nb,$2,500,", "line 2: has more cells than the header"),
        ("c.csv", "id,say\n", "has no cases"),
        ("c.csv", "name,say\na,x", "a column named 'id'"),
        ("c.csv", "id,says\na,x", "task.yaml: c.csv has no column 'say'. Did you mean 'says'"),
        ("c.csv", "id,say,S_ay\na,x,y", "'say' appears twice"),
        ("c.csv", "id,say,n\na,x,1\nb,,1", "with c.csv, line 3: `prompt`"),
        ("c.jsonl", '{"id": 1, "say": "x"}\n{"id": 2, "ask": "x"}', "line 2: lacks 'say'"),
        ("c.jsonl", '{"id": 1, "say": "x"}\n\n{"id"', "line 3: not valid JSON"),
        ("c.yaml", "- {id: 1, say: Hi, Ann}", "c.yaml, line 1: 'Ann' is read as a key with no"),
        ("c.yaml", "- {id: 1, say: x, due:40}", "'due:40' is read as a key with no value"),
        ("c.yaml", "a: {say: x}", "must be a list"),
        ("c.csv", "id,say\na,x\nExported in May", "line 3: 'Exported in May' looks like a note"),
        ("c.csv", "id,say\na,x\nTotal:,1", "looks like a note or a sum"),
        ("c.jsonl", '{"id": 1, "say": NaN}', "`prompt` cannot be ''"),
        ("c.xlsx", "", "takes a .csv"),
        ("workspace/c.csv", "id,say\na,x", "the agent can read workspace/"),
    ],
)
def test_a_mistake_is_named(read, name, rows, message):
    with pytest.raises(InputError, match=message):
        read(rows, name)


def with_keys(*keys):
    return "\n".join(json.dumps({"id": n, "say": "x"} | each) for n, each in enumerate(keys))


@pytest.mark.parametrize(
    "pair", ["amount amont", "amount ammout", "due deu", "due Dua", "expected_sum expect_sum"]
)
def test_a_misspelt_key_is_refused_until_a_row_has_both(read, pair):
    right, wrong = pair.split()
    with pytest.raises(InputError, match=f"line 1: has '{wrong}' where line 2 has '{right}'"):
        read(with_keys({wrong: 1}, {right: 1}, {right: 1}), "c.jsonl")
    assert len(read(with_keys({wrong: 1, right: None}, {right: 1}), "c.jsonl")) == 2


def test_optional_keys_are_empty_in_the_other_rows(read):
    keys = (
        "min_sum max_sum minCost maxCost must_say must_not_say expected unexpected amount account"
    )
    keys += " includes excludes step1 step2 answer_a answer_b"
    tasks = read(with_keys(*({key: 0} for key in keys.split())), "c.jsonl")
    having, lacking = (task.case for task in tasks[:2])
    for case, expected in (having, (0, 0, 0, True)), (lacking, (None, None, 9, False)):
        found = case["min_sum"], case.number("min_sum"), case.get("Min sum", 9), "min_sum" in case
        assert found == expected


def test_an_empty_cell_of_a_csv_file_is_absent_too(read):
    case = read("id,say,limit\na,x,")[0].case
    assert (case["limit"], case.get("limit", 5), "limit" in case) == ("", 5, False)


@pytest.mark.parametrize("code", ["case.get('{}', 0)", "'{}' not in case"])
def test_code_may_ask_for_an_absent_column_unless_it_is_misspelt(read, tmp_path, code):
    file, grader = read("id,say,amont\na,x,1")[0].case.file, tmp_path / "grader.py"
    grader.write_text(code.format("limit"))
    file.refuse_unknown_columns(grader)
    grader.write_text(code.format("amount"))
    with pytest.raises(InputError, match=r"no column 'amount'\. Did you mean 'amont'"):
        file.refuse_unknown_columns(grader)


def test_a_change_of_type_is_an_edit(read):
    tasks = [read(with_keys({"ok": ok}), "c.jsonl")[0] for ok in (False, "false")]
    assert tasks[0].case.content != tasks[1].case.content


def test_a_placeholder_without_quotes_gets_a_hint(read):
    with pytest.raises(InputError, match="Put quotes around"):
        read("id,say\na,x", definition="prompt: {{ say }}")


def test_any_id_gives_a_plain_name(read):
    ids = ["../up", "a::b[1]", "???", "订单 1", "x" * 300, "x" * 301]
    tasks = read("\n".join(json.dumps({"id": each, "say": "x"}) for each in ids), "c.jsonl")
    names = [task.case.name for task in tasks]
    assert [task.case["id"] for task in tasks] == ids
    assert [names[0], names[1], names[3]] == ["up", "a-b-1", "订单-1"]
    assert all(0 < len(name) < 30 for name in names)


def test_a_whole_placeholder_takes_the_fields_type(read):
    keys = {"prompt": "{{ n }}{{ '{{' }}", "today": "{{ day }}", "network": "{{ ok }}"}
    keys["limits"] = {"turns": "{{ N }}"}
    [task] = read("id,n,day,ok,none\na,007,2 April 2026,TRUE,", definition=yaml.dump(keys))
    assert (task.prompt, task.limits.turns, task.network) == ("007{{", 7, True)
    assert task.today == date(2026, 4, 2)
    shape = shapes.record(code=shapes.text(), cost=shapes.number(), count=shapes.whole())
    data = {"code": "{{ n }}", "Cost": "{{n}}", "count": "{{ none }}"}
    filler = Filler(task.case, Path("data.yaml"))
    assert filler.value(data, shape) == {"code": "007", "Cost": 7, "count": None}
    assert filler.value(["{{ n }}", "{{ n | number }}"], None) == ["007", 7]
    assert Filler(task.case, Path("a.json")).file(b"[{{ n }}, {{ ok }}]") == b"[7, true]"


def test_a_history_file_is_filled_and_generated_values_are_refused(read, tmp_path):
    (tmp_path / "h.yaml").write_text('[{role: user, content: "{{ say }}"}]')
    [task] = read("id,say\na,{{ x }}", definition="prompt: Go.\nhistory: h.yaml")
    assert with_texts(task, {}).history == [{"role": "user", "content": "{{ x }}"}]
    with pytest.raises(InputError, match="make columns"):
        with_texts(task, {"x": 1})


def test_no_cell_breaks_a_file(read):
    rng = random.Random(1)
    pieces = [*"\"'\\,;:#\n\t-&*<é", "{{ id }}", "--", "\\1", "null", " "]
    cells = ["x" + "".join(rng.choices(pieces, k=8)) for _ in range(60)]
    rows = "\n".join(json.dumps({"id": n, "say": cell}) for n, cell in enumerate(cells))
    for cell, task in zip(cells, read(rows, "c.jsonl"), strict=True):

        def filled(name, text, case=task.case):
            return Filler(case, Path(name)).file(text.encode()).decode()

        assert task.prompt == filled("a.txt", "{{ say }}") == cell
        assert json.loads(filled("a.json", '{"a": "\\"{{ say }}"}')) == {"a": f'"{cell}'}
        assert yaml.safe_load(filled("a.yaml", "a: b {{ say }}")) == {"a": f"b {cell}"}
        assert ElementTree.fromstring(filled("a.xml", "<a>{{ say }}</a>")).text == cell
        table = csv.reader(io.StringIO(filled("a.csv", "a;b\n{{ say }};1")), delimiter=";")
        assert list(table) == [["a", "b"], [cell, "1"]]
        query = filled("a.sql", "-- it's\nSELECT 'it''s {{ say }}', {{ say }}")
        with closing(sqlite3.connect(":memory:")) as database:
            assert database.execute(query).fetchone() == (f"it's {cell}", cell)


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("a.yaml", "on: [1.10, no, 0x1F]\nb: '{{ say }}'", "on: [1.10, no, 0x1F]\nb: '007'\n"),
        ("a.yaml", "a: &x '{{ say | number }}'\nb: *x", "a: &x 7\nb: *x\n"),
        ("a.csv", '\ufeff"a","b"\r\n{{ say }},1', "\ufeffa,b\n007,1\n"),
    ],
)
def test_filling_a_file_changes_no_other_value(read, name, written, expected):
    case = read("id,say\n1,007")[0].case
    assert Filler(case, Path(name)).file(written.encode()).decode() == expected


def test_numbers_as_spreadsheets_show_them():
    same = ["1234.5", "1,234.50", "1.234,5", "1234,5", "1 234,5", "1'234.5", "+1234.5"]
    assert {parse_number(text, True) for text in same} == {1234.5}
    assert [parse_number(text, False) for text in ("1.200", "-3", "0,125")] == [1.2, -3, 0.125]
    money = {"$110.00": 110, "-$1,200": -1200, "($1,234.50)": -1234.5, "1.234,50\xa0€": 1234.5}
    assert {text: parse_number(text, False) for text in money} == money
    for text in ("1.200 €", "€12.500", "€1,200"):
        with pytest.raises(ValueError, match="can mean"):
            parse_number(text, False)
    for text in ("1,200", "1.200", "$1,200", "5 kg", "5.", "5%", "1,2,3", "nan", "-", "1.2E+11"):
        with pytest.raises(ValueError, match="Write"):
            parse_number(text, True)
