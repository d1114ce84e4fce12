"""Services that share code through relative imports."""

import hashlib
import json
from datetime import date

import pytest

from pytest_claw.errors import InputError
from pytest_claw.gateway.finder import code_of, find_service
from pytest_claw.gateway.gateway import Gateway
from pytest_claw.task.contents import fingerprint

HEADER = "from pytest_claw import Service\nservice = Service('till')\n"
MONEY = "def cents(euros): return euros * 100\n"


@pytest.fixture
def till(tmp_path):
    def write(files):
        for name, code in files.items():
            path = tmp_path / "services" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(code.encode())
        return find_service("till", tmp_path / "task")

    return write


def service_code(top="", body="pass"):
    return f"{HEADER}{top}\n@service.tool\ndef price():\n 'Do.'\n {body}\n return cents(2)\n"


def price(service):
    return Gateway([service.start({}, today=date(2026, 4, 2))]).call("till_price", {}).response


def hash_of(service):
    return fingerprint(None, code_of([service]))


@pytest.mark.parametrize(
    ("code", "between"),
    [
        (service_code("from ._money import cents"), {}),
        (service_code("from . import _money; cents = _money.cents"), {}),
        (service_code(body="from ._money import cents"), {}),
        (service_code("from ._all import *"), {"_all.py": "\ufefffrom ._money import cents\r\n"}),
        (
            service_code("from ._lib.euro import cents"),
            {"_lib/__init__.py": "from . import euro", "_lib/euro.py": "from .._money import *"},
        ),
    ],
    ids=["name", "module", "in a function", "through another", "package"],
)
def test_an_edit_to_a_helper_changes_the_replies_and_the_hash(till, code, between):
    service = till({"till.py": code, "_money.py": MONEY, "_unused.py": ""} | between)
    assert set(service.helpers) == {"_money.py", *between}
    assert price(service) == 200
    before = hash_of(service)
    edited = till({"_money.py": MONEY.replace("100", "3000")})
    assert price(edited) == 6000
    assert hash_of(edited) != before


def test_without_helpers_the_hash_is_the_one_in_stored_runs(till):
    service = till({"till.py": HEADER, "_money.py": MONEY, "__init__.py": ""})
    digests = {"till": hashlib.sha256(HEADER.encode()).hexdigest()}
    assert hash_of(service) == hashlib.sha256(json.dumps([None, digests]).encode()).hexdigest()[:20]


@pytest.mark.parametrize(
    ("helper", "message"),
    [("\n1 / 0", "ZeroDivisionError"), ("\ndef (", "not valid Python")],
)
def test_a_broken_helper_names_its_own_file_and_line(till, helper, message):
    with pytest.raises(InputError, match=rf"_money\.py, line 2: {message}"):
        till({"till.py": service_code("from ._money import cents"), "_money.py": helper})
