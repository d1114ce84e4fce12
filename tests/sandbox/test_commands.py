import errno
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_claw.errors import SandboxError
from pytest_claw.sandbox.output import CappedOutput
from pytest_claw.sandbox.protocol import CommandResult


def sleepers(sandbox, seconds):
    """How many processes run `sleep SECONDS`."""
    listing = sandbox.run("cat /proc/[0-9]*/cmdline").stdout
    return listing.count(f"sleep\0{seconds}\0")


def test_a_command_has_its_own_streams_and_exit_code(shared_box):
    result = shared_box.run("pwd; cat /dev/stdin; echo oh >/dev/stderr; exit 3", stdin=b"in\0put")
    assert result == CommandResult(3, "/workspace\nin\0put", "oh\n")


def test_a_timeout_gives_the_output_so_far_and_kills_the_children(shared_box):
    shared_box.run("sleep 602 &")
    result = shared_box.run("echo first; timeout 700 sleep 601 & sleep 601", timeout=1)
    assert (result.stdout, result.timed_out) == ("first\n", True)
    assert (sleepers(shared_box, 601), sleepers(shared_box, 602)) == (0, 1)


def test_a_background_job_returns_at_once_and_may_go_on_printing(shared_box):
    job = "(until [ -e go ]; do sleep 0.05; done; seq 100000 && seq 100000 >&2 && touch printed)"
    assert shared_box.run(f"{job} & echo started", timeout=20) == CommandResult(0, "started\n", "")
    waited = shared_box.run("touch go; until [ -e printed ]; do sleep 0.05; done", timeout=20)
    assert waited == CommandResult(0, "", "")


@pytest.mark.parametrize("stream", [1, 2])
def test_the_exit_code_gets_through_a_full_stream_that_was_left_non_blocking(start, stream):
    floods = f"for i in 1 2 3; do yes >/dev/fd/{stream} & done; sleep 0.1"
    command = f"dd if=/dev/null oflag=nonblock status=none >&{stream}; {floods}; exit 3"
    assert start().run(command, timeout=20).exit_code == 3


def test_a_timeout_spares_the_silent_jobs_of_earlier_commands(shared_box):
    shared_box.run("(sleep 603 &) >/dev/null 2>&1")
    assert shared_box.run("sleep 604", timeout=0.2).timed_out
    assert sleepers(shared_box, 603) == 1


def test_nothing_of_one_command_reaches_the_next(shared_box):
    rng = random.Random(0)
    lingering = ["", "(echo late; echo late >&2) &", "setsid -f seq 9", "cat <&0 &"]
    for index in range(12):
        unread = b"run\n9\nexit 42\0\n0\n" * rng.choice([0, 1, 5000, 400_000])
        shared_box.run(f"export LEFT=1; cd /tmp; {rng.choice(lingering)}", stdin=unread)
        result = shared_box.run(f"echo $LEFT$PWD; cat; exit {index}", stdin=b"own")
        assert result == CommandResult(index, "/workspace\nown", "")


def test_output_is_repaired_and_capped_between_characters(shared_box):
    assert shared_box.run(r"printf 'a\xffb'").stdout == "a\ufffdb"
    result = shared_box.run(
        "yes 汉字汉字汉字汉字汉字 | head -c 199999972; echo end", max_output=1001
    )
    assert "bytes left out]" in result.stdout
    assert "\ufffd" not in result.stdout
    assert result.stdout.endswith("end\n")
    assert len(result.stdout.encode()) < 1100


def test_capped_output_is_the_start_and_the_end_however_it_arrives():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("aé汉😀", k=rng.randrange(40)))
        content, limit, step = text.encode(), rng.randrange(60), rng.randrange(1, 9)
        output = CappedOutput(limit)
        for index in range(0, len(content), step):
            output.write(content[index : index + step])
        head, *rest = output.text.split("\n")
        assert text.startswith(head) if rest else head == text
        assert not rest or (text.endswith(rest[1]) and len((head + rest[1]).encode()) <= limit)


def test_odd_commands_give_ordinary_results(shared_box):
    assert "NUL" in shared_box.run("echo a\0b").stderr
    assert shared_box.run("echo \ud800").stdout == "?\n"
    assert shared_box.run("echo 'open").exit_code == 2
    assert shared_box.run(f"wc -c <<<{'x' * 300_000}").stdout == "300001\n"
    assert shared_box.run("true", stdin=bytes(5_000_000)).exit_code == 0
    assert shared_box.run("sleep 5", timeout=0).timed_out


def test_commands_run_side_by_side(shared_box):
    shared_box.run("mkfifo meeting")
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(shared_box.run, "cat meeting", timeout=20)
        shared_box.run("echo hello >meeting", timeout=20)
    assert reader.result().stdout == "hello\n"


def test_files_go_in_and_out_unchanged(shared_box):
    content, path = random.Random(0).randbytes(3_000_000), "new/-a 'b' $(c)\n汉"
    shared_box.write_bytes(path, content)
    assert shared_box.read_bytes(f"/workspace/{path}", len(content)) == content


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("absent", errno.ENOENT),
        ("/tmp", errno.EISDIR),
        ("/bin/bash", errno.EFBIG),
        ("/dev/zero", errno.EIO),
        ("a\0b", errno.EIO),
    ],
)
def test_an_unreadable_file_is_an_os_error(shared_box, path, number):
    with pytest.raises(OSError) as caught:  # noqa: PT011
        shared_box.read_bytes(path, 100)
    assert caught.value.errno == number


def test_an_unwritable_file_is_an_os_error(shared_box):
    shared_box.run("mkfifo pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        shared_box.write_bytes("pipe", b"x")
    with pytest.raises(OSError, match=r"Read-only|denied"):
        shared_box.write_bytes("/bin/new", b"x")


def test_finish_ends_a_running_command_even_a_stopped_one(start, tmp_path):
    sandbox = start()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, "touch began; kill -STOP $$", timeout=600)
        while sandbox.run("ls began").exit_code:
            time.sleep(0.01)
        sandbox.finish(tmp_path / "snapshot.tar")
        assert running.result(30).exit_code == 137
    with pytest.raises(SandboxError, match="ended"):
        sandbox.run("true")
    sandbox.close()
    sandbox.close()


def test_only_absent_programs_are_reported_missing(backend):
    assert backend.missing_programs(["tar", "no such; true"], None) == ["no such; true"]
