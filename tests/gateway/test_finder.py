import os
import re
import sys
from datetime import date
from pathlib import Path

import pytest

from pytest_claw import service_reference
from pytest_claw.errors import InputError
from pytest_claw.gateway.finder import BUNDLED_SERVICES, find_service
from pytest_claw.gateway.gateway import Gateway

DOCS = Path(__file__).parents[2] / "docs"
HEADER = "from pytest_claw import Service\nservice = Service('mail')\n"


def write_service(folder, code=HEADER, name="mail"):
    path = folder / "services" / f"{name}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code, encoding="utf-8")
    return path


def test_the_nearest_service_above_the_task_wins(tmp_path):
    task, before = tmp_path / "a" / "tasks" / "t", list(sys.path)
    write_service(task)
    assert find_service("mail", task).source == BUNDLED_SERVICES / "mail.py"
    outer, inner = write_service(tmp_path), write_service(tmp_path / "a")
    assert find_service("mail", task).source == inner
    assert find_service("mail", task) is find_service("mail", task)
    assert find_service("mail", tmp_path / "b" / "t").source == outer
    assert sys.path == before


@pytest.mark.parametrize("name", ["Mail", "maill", "mail.py", "../mail"])
def test_an_unknown_name_suggests_the_nearest(tmp_path, name):
    if name == "Mail" and (BUNDLED_SERVICES / "Mail.py").exists():
        pytest.skip("this file system ignores letter case")
    with pytest.raises(InputError, match="Did you mean 'mail'"):
        find_service(name, tmp_path)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (HEADER + "def (", "line 3: not valid Python"),
        (HEADER + "import nothing_of_the_kind", "line 3: ModuleNotFoundError"),
        (HEADER + "@service.tool\ndef f(state): pass", "line 3: .*needs a docstring"),
        (HEADER + "@service.tool\ndef f(state, x): 'Do.'", "`x` needs a type hint"),
        (HEADER.replace("mail", "post"), "defines no service named 'mail'"),
    ],
)
def test_a_broken_service_names_its_file_and_line(tmp_path, code, message):
    path = write_service(tmp_path, code)
    with pytest.raises(InputError, match=f"{re.escape(str(path))}.*{message}"):
        find_service("mail", tmp_path / "task")


def test_schema_keywords_on_an_optional_parameter_work_or_say_how_to_write_them(tmp_path):
    def load(hint):
        tool = f"from typing import Annotated\n@service.tool\ndef f(x: {hint}): 'Do.'"
        write_service(tmp_path, HEADER + tool)
        return find_service("mail", tmp_path / "task").tools[0]

    spec = load("Annotated[int | None, {'minimum': 1}]")
    assert [spec.argument_error({"x": x}) is None for x in (None, 1, 0)] == [True, True, False]
    try:
        outcome = load("Annotated[int, {'minimum': 1}] | None").argument_error({"x": 0})
    except InputError as error:  # Only on a Python that cannot build this union.
        outcome = str(error)
    assert re.search(r"line 5: .*Write `Annotated\[int \| None|less than the minimum", outcome)


def test_a_literal_may_mix_types(tmp_path):
    tool = "from typing import Literal\n@service.tool\ndef f(x: Literal['all', 1, None]): 'Do.'"
    write_service(tmp_path, HEADER + tool)
    [spec] = find_service("mail", tmp_path / "task").tools
    assert [x for x in ("all", 1, None, 2, "1") if not spec.argument_error({"x": x})] == [
        "all",
        1,
        None,
    ]


def test_the_documented_service_works(tmp_path):
    page = (DOCS / "services.md").read_text(encoding="utf-8")
    write_service(tmp_path, re.search(r'(?s)("""A library.*?)```', page)[1], "library")
    service = find_service("library", tmp_path / "task")
    state = service.check({"books": [{"id": 1, "title": "Emma"}]}, "books")
    gateway = Gateway([service.start(state, today=date(2026, 4, 2))])
    assert gateway.call("library_list_books", {"query": "emma"}).response["total"] == 1
    assert gateway.call("library_lend_book", {"book_id": "1"}).response["due"] == "2026-04-16"
    assert gateway.call("library_lend_book", {"book_id": "1"}).status == 409


def test_the_reference_page_is_current():
    page = (DOCS / "service-reference.md").read_text(encoding="utf-8")
    assert page == service_reference.render(), "python -m pytest_claw.service_reference writes it"


@pytest.mark.skipif("CLAW_SHARED" not in os.environ, reason="CLAW_SHARED is not set")
def test_a_service_without_a_shape_gets_its_data_as_written():
    task = Path(os.environ["CLAW_SHARED"]) / "contract" / "tasks" / "duplicate_invoices"
    service = find_service("ledger", task)
    running = service.start(service.load(task / "data" / "ledger.json"), today=date(2026, 4, 2))
    assert running.call("ledger_pay_invoice", {"invoice_id": "I-2"}).body["status"] == "paid"
    assert list(running.state) == ["invoices"]
