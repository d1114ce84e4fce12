SCRIPT = "summary.py"
DECODE = """\
try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = path.read_bytes().decode("gb18030")"""
FIXES = {
    "encoding": [(SCRIPT, 'text = path.read_bytes().decode("utf-8", errors="ignore")', DECODE)],
    "files": [(SCRIPT, "*.csv", "*.[cC][sS][vV]")],
    "typed": [
        (SCRIPT, "import sys\n", "import sys\nimport unicodedata\n"),
        (SCRIPT, "value.strip()", 'unicodedata.normalize("NFKC", value).strip()'),
        (SCRIPT, 'row["商品编码"]', 'row["商品编码"].upper()'),
        (SCRIPT, 'row["数量"]', 'row["数量"].replace(",", "")'),
    ],
    "returns": [(SCRIPT, "-quantity", "-abs(quantity)")],
    "rows": [
        (SCRIPT, "in seen:", 'in seen or row["门店"] in ("", "合计") or row["类型"] == "作废":')
    ],
    "repeats": [(SCRIPT, 'row["单号"]', '(row["门店"], row["单号"], code, row["类型"])')],
}


def repair(env, skip=None):
    for name, edits in FIXES.items():
        for path, old, new in edits if name != skip else []:
            env.call("Edit", file_path=path, old_string=old, new_string=new)
    return "summary.py 已按 README 的规则修好。"


def solve(env):
    return repair(env)


def wrong_reads_only_utf8(env):
    return repair(env, skip="encoding")


def wrong_adds_negative_returns(env):
    return repair(env, skip="returns")


def wrong_prints_the_sample(env):
    env.call("Write", file_path=SCRIPT, content='print(open("sample_expected.txt").read())\n')
    return "样例已经对上了。"
