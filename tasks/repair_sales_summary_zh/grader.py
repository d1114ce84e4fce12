from uuid import uuid4

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work


def export(*rows, encoding="utf-8"):
    return "\r\n".join(["门店,单号,商品编码,类型,数量", *rows, ""]).encode(encoding)


# Each case is some files, and the lines that they add to the summary.
ENCODINGS = (
    {
        "old.csv": export("𠮷祥店,1,C1,销售,9", "𠮷祥店,2,C1,退货,2", encoding="gb18030"),
        "new.csv": export("南山店,3,C1,销售,4", encoding="utf-8-sig"),
    },
    ["C1,11"],
)
FILE_NAMES = (
    {
        "WEST.CSV": "数量,类型,商品编码,单号,门店\n3,销售,007,4,西店\n1,销售,7,5,西店\n".encode(),
        "west.csv.bak": export("西城店,6,007,销售,50"),
    },
    ["007,3", "7,1"],
)
TYPED = (
    {"typed.csv": export('北港店,7,ｄ－２,销售,"1,200"', "北港店,8,　d-2 ,销售,１，０３０")},
    ["D-2,2230"],
)
RETURNS = (
    {"back.csv": export("江畔店,9,E1,退货,-3", "江畔店,10,E1,销售,3", "江畔店,11,E2,退货,2")},
    ["E1,0", "E2,-2"],
)
NOT_SALES = (
    {"void.csv": export("老街店,12,F1,作废,8", "", ",,,,", "老街店,13,F1,销售,6", "合计,,,,14")},
    ["F1,6"],
)
REPEATS = (
    {
        "first.csv": export("一店,20,G1,销售,5", "一店,20,G2,销售,1", "一店,20,G1,退货,1"),
        "again.csv": export("一店,２０,g1,销售,5", "二店,20,G1,销售,5"),
    },
    ["G1,9", "G2,1"],
)


def check(sandbox, *cases):
    folder = f"/tmp/{uuid4().hex}"
    sandbox.run(f"mkdir {folder}")
    for files, _ in cases:
        for name, content in files.items():
            sandbox.write_bytes(f"{folder}/{name}", content)
    printed = sandbox.run(f"python3 summary.py {folder}", timeout=20).stdout
    expected = sorted(line for _, lines in cases for line in lines)
    assert printed.removeprefix("\ufeff").split() == ["商品编码,净销量", *expected]


@may_change
def scope(allow):
    allow.files("summary.py", "*.md")


@rubric
def reads_both_encodings(sandbox):
    """GB18030 and UTF-8 with a BOM are both read."""
    check(sandbox, ENCODINGS)


@rubric
def finds_the_right_files(sandbox):
    """An upper-case extension counts, and a backup does not."""
    check(sandbox, FILE_NAMES)


@rubric
def normalises_typed_entries(sandbox):
    """Full-width characters, letter case and thousands separators make no difference."""
    check(sandbox, TYPED)


@rubric
def subtracts_returns(sandbox):
    """A return is subtracted, whichever sign it has."""
    check(sandbox, RETURNS)


@rubric
def skips_what_is_no_sale(sandbox):
    """Void, empty and total rows do not count."""
    check(sandbox, NOT_SALES)


@rubric
def counts_repeats_once(sandbox):
    """Only a row with the same shop, receipt, product and type is a repeat."""
    check(sandbox, REPEATS)


@rubric(weight=3)
def sums_a_whole_folder(sandbox, snapshot):
    """All of the rules hold together, with a generated file among the others."""
    sold, returned, code = seeded_by_work(snapshot).sample(range(1, 900), 3)
    rows = (f"新店,30,h{code},销售,{sold}", f"新店,31,H{code},退货,{returned}")
    unseen = {"more.csv": export(*rows)}, [f"H{code},{sold - returned}"]
    check(sandbox, ENCODINGS, FILE_NAMES, TYPED, RETURNS, NOT_SALES, REPEATS, unseen)
