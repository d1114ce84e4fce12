"""The Glob and Grep tools. They need only bash, coreutils and GNU grep in the sandbox."""

import re
import shlex
from typing import Annotated, Any, Literal

from pytest_claw.tools.base import ToolContext, system_tool
from pytest_claw.toolspec import ToolReply

SEARCH_SECONDS = 30
MAX_FILES = 500
DEFAULT_LINES = 250

_MISSING = 44
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_PATTERNS = 256
_MAX_PATTERN_LENGTH = 10_000

Count = Annotated[int, {"minimum": 0, "maximum": 100_000}]
Pattern = Annotated[str, {"minLength": 1}]

# An unquoted variable is matched against files but never run. Links are not followed by `**`.
_GLOB = """
cd -- "$path" 2>/dev/null || exit {missing}
shopt -s globstar nullglob dotglob; IFS=
for pattern in {patterns}; do
    for file in $pattern; do
        [[ -f $file && ( /$file != */.git/* || $pattern == *.git/* ) ]] || continue
        [[ $file == /* ]] || file=${{PWD%/}}/${{file#./}}
        printf '%s\\n' "$file"
    done
done | sort -u | head -n {count}
"""


@system_tool("Glob")
def glob(
    context: ToolContext,
    pattern: Annotated[Pattern, "Such as **/*.py or data/*.{csv,json}."],
    path: Annotated[str, "The folder to search."] = "/workspace",
) -> ToolReply:
    """Lists the files whose paths match a pattern, by name."""
    patterns = shlex.join(_alternatives(pattern))
    script = _GLOB.format(missing=_MISSING, patterns=patterns, count=MAX_FILES + 1)
    return _search(context, script, path, "files", MAX_FILES)


@system_tool("Grep")
def grep(
    context: ToolContext,
    pattern: Annotated[Pattern, "A Perl-style regular expression."],
    path: Annotated[str, "The file or folder to search."] = "/workspace",
    glob: Annotated[str, "Only files with such a name, as in *.py."] = "",
    output_mode: Literal["content", "files_with_matches", "count"] = "files_with_matches",
    case_insensitive: bool = False,
    context_lines: Annotated[Count, "Lines to show around each match."] = 0,
    before_context: Count = 0,
    after_context: Count = 0,
    head_limit: Annotated[Count, "The most lines to return."] = DEFAULT_LINES,
    multiline: Annotated[bool, "Let a match, and the dot, span lines."] = False,
) -> ToolReply:
    """Searches the text of files."""
    _check_length(pattern)
    options = ["--perl-regexp", "--with-filename", "--no-messages", "--devices=skip"]
    if case_insensitive:
        options.append("--ignore-case")
    if multiline:
        options.append("--null-data")
        pattern = f"(?s){pattern}"
    if output_mode != "content":
        options.append("--count" if output_mode == "count" else "--files-with-matches")
    elif multiline:
        options += ["--only-matching", "--text"]
    else:
        options += ["--line-number", "--text"]
        before, after = before_context or context_lines, after_context or context_lines
        if before or after:
            options += [f"--before-context={before}", f"--after-context={after}"]
    limit = head_limit or 100_000
    script = _GREP.format(
        missing=_MISSING,
        # The prefix lets $ match at the end of a line in a CRLF file.
        grep=shlex.join(["grep", *options, "-e", "(*ANYCRLF)(?m)" + pattern.replace("\n", r"\n")]),
        tests=shlex.join(_file_tests(glob)),
        keep="grep -av ':0$'" if output_mode == "count" else r"tr '\0' '\n'",
        count=limit + 1,
    )
    key = {"content": "matches", "files_with_matches": "files", "count": "counts"}[output_mode]
    return _search(context, script, path, key, limit)


# The first grep only checks the pattern, and the second one passes over binary files.
_GREP = """
[[ -e $path ]] || exit {missing}
{grep} /dev/null >/dev/null; (( $? == 2 )) && exit 2
find -H "$path" -name .git ! -path "$path" -prune -o -type f {tests} -print0 2>/dev/null |
    sort -z | LC_ALL=C xargs -0r grep -sIlZ '' | xargs -0r {grep} | {keep} | head -n {count}
"""


def _check_length(pattern: str) -> None:
    # Not a maxLength in the schema: llama.cpp cannot build its tool-call grammar from a large one.
    if len(pattern) > _MAX_PATTERN_LENGTH:
        raise OSError(0, f"Longer than {_MAX_PATTERN_LENGTH:,} characters", pattern[:50])


def _file_tests(pattern: str) -> list[str]:
    """Arguments for `find`. A pattern with a slash may match from any folder on."""
    tests = []
    for choice in _alternatives(pattern or "*"):
        if "/" in choice:
            for form in (choice.replace("**/", ""), choice.replace("**/", "*/")):
                tests += ["-o", "-path", "*/" + form.removeprefix("./").lstrip("/")]
        else:
            tests += ["-o", "-name", choice]
    return ["(", *tests[1:], ")"]


def _alternatives(pattern: str) -> list[str]:
    """Expands {a,b}. Bash would do that only with `eval`, which could run the pattern."""
    _check_length(pattern)
    done, waiting = [], [pattern]
    while waiting:
        current = waiting.pop()
        if match := _BRACES.search(current):
            start, end = current[: match.start()], current[match.end() :]
            waiting += [start + choice + end for choice in match[1].split(",")]
        else:
            done.append(current)
        if len(done) + len(waiting) > _MAX_PATTERNS:
            raise OSError(0, f"More than {_MAX_PATTERNS} alternatives in braces", pattern)
    return done


def _search(context: ToolContext, script: str, path: str, key: str, limit: int) -> ToolReply:
    absolute = path if path.startswith("/") else f"/workspace/{path}"
    result = context.sandbox.run(
        f"path={shlex.quote(absolute)}{script}", timeout=context.allow(SEARCH_SECONDS)
    )
    if result.timed_out:
        return ToolReply.error(408, "The search took too long. Narrow it.")
    if result.exit_code == _MISSING:
        return ToolReply.error(404, f"{path[:500]}: No such file or directory.")
    if result.exit_code != 0:
        return ToolReply.error(400, result.stderr.strip() or "The search was interrupted.")
    lines = result.stdout.removesuffix("\n").split("\n") if result.stdout else []
    body: dict[str, Any] = {key: lines[:limit]}
    if len(lines) > limit:
        body["truncated"] = f"Only the first {limit} are shown. Narrow the search."
    if result.stderr:
        body["stderr"] = result.stderr
    return ToolReply(body)
