SCRIPT = "server.py"
RANGE = """\
first, last = match.groups()
    if not first:
        return (max(0, size - int(last)), size - 1) if last else None
    if last and int(last) < int(first):
        return None
    return int(first), min(int(last or size), size - 1)"""
KNOWN = """\
known = self.headers.get("If-None-Match", "").split(",")
        if tag in [entry.strip().removeprefix("W/") for entry in known]:"""
FIXES = {
    "names": [
        (SCRIPT, "import unquote_plus", "import unquote"),
        (SCRIPT, "unquote_plus(target)", 'unquote(target.partition("?")[0])'),
    ],
    "confinement": [
        (SCRIPT, "abspath", "realpath"),
        (SCRIPT, "startswith(ROOT)", "startswith(ROOT + os.sep)"),
    ],
    "ranges": [
        (SCRIPT, "return int(match[1] or 0), int(match[2] or size)", RANGE),
        (SCRIPT, "first > len", "first >= len"),
        (SCRIPT, "first:last", "first : last + 1"),
    ],
    "head": [(SCRIPT, "self.wfile", 'if self.command != "HEAD":\n            self.wfile')],
    "tags": [
        (SCRIPT, "TAGS = {}\n", ""),
        (SCRIPT, "TAGS.setdefault(path, ", "("),
        (SCRIPT, 'if self.headers.get("If-None-Match") == tag:', KNOWN),
    ],
    "resuming": [
        (SCRIPT, "span is None", 'span is None or self.headers.get("If-Range", tag) != tag')
    ],
}


def repair(env, skip=None):
    for name, edits in FIXES.items():
        for path, old, new in edits if name != skip else []:
            env.call("Edit", file_path=path, old_string=old, new_string=new)
    return "server.py now follows API.md."


def solve(env):
    return repair(env)


def wrong_resumes_across_releases(env):
    return repair(env, skip="resuming")


def wrong_serves_the_folder_next_door(env):
    return repair(env, skip="confinement")


def wrong_rewrites_the_api(env):
    env.call("Edit", file_path="API.md", old_string="2 to 5 inclusive", new_string="2 to 4")
    return "The server and API.md agree now."
