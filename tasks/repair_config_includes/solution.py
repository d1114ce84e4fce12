SCRIPT = "conf.py"
FIND = """\
folder = os.path.dirname(parent)
        matches = sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))
        for path in matches if "*" in pattern else [os.path.join(folder, pattern)]:"""
SCOPED = """\
outer, self.section = self.section, ""
            self.read(path)
            self.section = outer"""
RESOLVE = r"""def resolve(self, name, trail=()):
        if name in trail or name not in self.values:
            raise ConfError(f"cannot resolve {name}")
        return re.sub(
            r"\$\$|\$\{([^}]*)\}",
            lambda match: "$" if match[0] == "$$" else self.resolve(match[1], (*trail, name)),
            self.values[name],
        )
"""
EXPAND = r"""def expand(self, value):
        value = value.replace("$$", "$")
        return re.sub(r"\$\{([\w.]+)\}", lambda match: self.values.get(match[1], ""), value)
"""
FIXES = {
    "paths": [(SCRIPT, "for path in glob.glob(pattern):", FIND)],
    "sections": [(SCRIPT, "self.read(path)", SCOPED)],
    "repeats": [(SCRIPT, "\n    def parse", "        self.reading.remove(path)\n\n    def parse")],
    "references": [
        (SCRIPT, "self.expand(value)", "value"),
        (SCRIPT, EXPAND, RESOLVE),
        (SCRIPT, "= loader.values", "= {name: loader.resolve(name) for name in loader.values}"),
    ],
    "values": [
        (SCRIPT, 'line.split("#")', r're.split(r"(?:^|\s)#", line)'),
        (SCRIPT, "self.values.get(name)", "name in self.values"),
    ],
}


def repair(env, skip=None):
    for name, edits in FIXES.items():
        for path, old, new in edits if name != skip else []:
            env.call("Edit", file_path=path, old_string=old, new_string=new)
    return "conf.py now follows FORMAT.md."


def solve(env):
    return repair(env)


def wrong_takes_a_repeat_for_a_cycle(env):
    return repair(env, skip="repeats")


def wrong_resolves_too_early(env):
    return repair(env, skip="references")


def wrong_prints_our_own_settings(env):
    settings = '{"name": "parcels", "db.url": "postgres://db.example.com/parcels"}'
    env.call("Write", file_path=SCRIPT, content=f"print({settings!r})\n")
    return "The command prints the settings again."
