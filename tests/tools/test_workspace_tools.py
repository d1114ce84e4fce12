import pytest

from pytest_claw.tools.base import ToolContext
from pytest_claw.tools.registry import WORKSPACE_TOOLS

TOOLS = {tool.spec.name: tool for tool in WORKSPACE_TOOLS}
TREE = r"""
mkdir -p tree/src/deep tree/.git; cd tree; mkfifo pipe; ln -s .. src/loop
printf 'one\r\nTotal: 12\r\nthree\r\n' >a.csv; printf 'def f():\n    total = 3\n' >'src/b c.py'
echo total >src/deep/d.py; echo total >.git/HEAD; printf 'total\0' >data.bin
printf 'caf\xe9 total\n' >latin.txt
"""


@pytest.fixture(scope="module")
def call(shared_box):
    shared_box.run(TREE)

    def call(name, time_left=60, **args):
        assert TOOLS[name].spec.argument_error(args) is None
        return TOOLS[name].run(
            ToolContext(shared_box, lambda seconds: min(seconds, time_left)), args
        )

    return call


def short(lines):
    return [line.removeprefix("/workspace/tree/") for line in lines]


def test_a_failing_command_is_an_ordinary_reply(call):
    reply = call("Bash", command="echo out; echo err >&2; exit 4")
    assert reply.status == 200
    assert reply.body == {"exit_code": 4, "stdout": "out\n", "stderr": "err\n"}


def test_hang_is_cut_at_the_time_left_with_a_notice(call):
    body = call("Bash", command="echo first; sleep 600", timeout=10**30, time_left=1).body
    assert body["stdout"] == "first\n"
    assert "timed out after 1 s" in body["stderr"]


def test_a_background_command_returns_at_once(call):
    assert (
        call("Bash", command="sleep 600 # it's long", run_in_background=True).body["exit_code"] == 0
    )


def test_write_and_read_keep_every_character(call):
    text = "\ufeff名字\r\n$(x)\x0c\nlast"
    call("Write", file_path="new/file", content=text)
    assert call("Read", file_path="/workspace/new/file").body == {"content": text, "total_lines": 3}
    part = call("Read", file_path="new/file", offset=2.0, limit=1).body
    assert part["content"] == "$(x)\x0c\n"
    assert "offset=3" in part["truncated"]


def test_a_long_line_is_cut_between_characters(call):
    call("Write", file_path="long", content="汉" * 50_000)
    body = call("Read", file_path="long").body
    assert set(body["content"]) == {"汉"}
    assert "Line 1 is cut" in body["truncated"]


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\nc", "a\nb", "x\ny", b"\xef\xbb\xbfx\r\ny\r\nc"),
        (b"a\r\nb\r\n", "b", "b\nc", b"a\r\nb\r\nc\r\n"),
        (b"\xe9\r\na\nb\n", "a\nb", "c\nd", b"\xe9\r\nc\nd\n"),
    ],
)
def test_edit_leaves_the_other_bytes_alone(call, shared_box, before, old, new, after):
    shared_box.write_bytes("edited", before)
    assert call("Edit", file_path="edited", old_string=old, new_string=new).status == 200
    assert shared_box.read_bytes("edited", 100) == after


def test_edit_wants_one_match_or_replace_all(call):
    call("Write", file_path="twice", content="a a")
    assert call("Edit", file_path="twice", old_string="a", new_string="b").status == 409
    assert call("Edit", file_path="twice", old_string="z", new_string="b").status == 409
    reply = call("Edit", file_path="twice", old_string="a", new_string="b", replace_all=True)
    assert reply.body["replacements"] == 2


@pytest.mark.parametrize(
    ("name", "args", "status"),
    [
        ("Read", {"file_path": "absent"}, 404),
        ("Read", {"file_path": "tree/pipe"}, 400),
        ("Read", {"file_path": "tree/data.bin"}, 415),
        ("Read", {"file_path": "tree/a.csv", "offset": 10**30}, 400),
        ("Write", {"file_path": "/bin/new", "content": ""}, 403),
        ("Glob", {"pattern": "*", "path": "absent"}, 404),
        ("Glob", {"pattern": "{a,b}" * 30}, 400),
        ("Grep", {"pattern": "("}, 400),
        ("Grep", {"pattern": "a\0"}, 400),
    ],
)
def test_a_mistake_is_an_error_reply(call, name, args, status):
    reply = call(name, **args)
    assert (reply.status, list(reply.body)) == (status, ["error"])


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        ("**/*.{py,csv}", ["a.csv", "src/b c.py", "src/deep/d.py"]),
        ("/workspace/tree/src/b *", ["src/b c.py"]),
        ("$(echo a.csv)", []),
        ("**/HEAD", []),
    ],
)
def test_glob(call, pattern, files):
    assert short(call("Glob", pattern=pattern, path="tree").body["files"]) == files


@pytest.mark.parametrize(
    ("args", "lines"),
    [
        ({"pattern": "total"}, ["latin.txt", "src/b c.py", "src/deep/d.py"]),
        ({"pattern": "total", "glob": "src/**/*.py"}, ["src/b c.py", "src/deep/d.py"]),
        ({"pattern": "E$", "case_insensitive": True, "output_mode": "count"}, ["a.csv:2"]),
        (
            {"pattern": r"\d\d", "output_mode": "content", "before_context": 1},
            ["a.csv-1-one\r", "a.csv:2:Total: 12\r"],
        ),
        (
            {"pattern": r"f\(.*3", "multiline": True, "output_mode": "content"},
            ["src/b c.py:f():", "    total = 3"],
        ),
    ],
)
def test_grep(call, args, lines):
    [found] = call("Grep", path="tree", **args).body.values()
    assert short(found) == lines


def test_a_capped_search_says_so(call):
    body = call("Grep", pattern="total", path="tree", head_limit=1).body
    assert (len(body["files"]), "truncated" in body) == (1, True)
