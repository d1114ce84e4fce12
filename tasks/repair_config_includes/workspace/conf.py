import glob
import json
import os
import re
import sys


class ConfError(Exception):
    pass


class Loader:
    def __init__(self):
        self.values = {}
        self.section = ""
        self.reading = set()

    def read(self, path):
        path = os.path.realpath(path)
        if path in self.reading:
            raise ConfError(f"{path} includes itself")
        self.reading.add(path)
        with open(path, encoding="utf-8") as file:
            for line in file:
                self.parse(line.split("#")[0].strip(), path)

    def parse(self, line, path):
        if not line:
            return
        if line.startswith("@include "):
            self.include(line[9:].strip(), path)
        elif re.fullmatch(r"\[\w+\]", line):
            self.section = line[1:-1] + "."
        elif match := re.fullmatch(r"(\w+)\s*(\+?=)\s*(.*)", line):
            key, operator, value = match.groups()
            name = self.section + key
            if operator == "+=" and self.values.get(name):
                value = self.values[name] + "," + value
            self.values[name] = self.expand(value)
        else:
            raise ConfError(f"{path}: cannot read {line!r}")

    def include(self, pattern, parent):
        for path in glob.glob(pattern):
            self.read(path)

    def expand(self, value):
        value = value.replace("$$", "$")
        return re.sub(r"\$\{([\w.]+)\}", lambda match: self.values.get(match[1], ""), value)


def main():
    loader = Loader()
    try:
        loader.read(sys.argv[1])
        settings = loader.values
    except (ConfError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    print(json.dumps(settings, indent=2))
    return 0


if __name__ == "__main__":
    sys.exit(main())
