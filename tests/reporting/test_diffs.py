"""A modified file's diff, which must lead from the old text to the new."""

import random

from pytest_claw.reporting.html.changed_files import MAX_COMPARED_LINES, diff_lines


def patched(old, diff):
    lines = old.splitlines()
    for line in diff:
        if line.startswith("@"):
            place = int(line.split()[-1]) - 1
        elif line[0] == "+":
            lines.insert(place, line[1:])
            place += 1
        else:
            assert lines[place] == line[1:]
            if line[0] == "-":
                del lines[place]
            else:
                place += 1
    return lines


def test_a_diff_leads_from_the_old_lines_to_the_new():
    rng = random.Random(0)
    for _ in range(300):
        old = [f"{rng.randrange(8)}\n" for _ in range(rng.randrange(40))]
        new = list(old)
        for _ in range(rng.randrange(4)):
            start = rng.randint(0, len(new))
            new[start : start + rng.randrange(3)] = ["new\n"] * rng.randrange(3)
        before, after = "".join(old), "".join(new)
        assert patched(before, diff_lines(before.encode(), after.encode())) == after.splitlines()


def test_only_the_span_of_the_changes_is_limited():
    lines = b"".join(b"%d\n" % n for n in range(10 * MAX_COMPARED_LINES))
    assert "-9000" in diff_lines(lines, lines.replace(b"\n9000\n", b"\n"))
    assert not list(diff_lines(lines, b"first\n" + lines + b"last\n"))
