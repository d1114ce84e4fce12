LIST = """\
# Rewritten only when the set of chapters changes.
build/chapters.list: FORCE | build
\t@echo $(CHAPTERS) | cmp -s - $@ || echo $(CHAPTERS) > $@

.PHONY: FORCE clean
clean:"""
STRICT = "SHELL := bash\n.SHELLFLAGS := -o pipefail -c\n"
FIXES = {
    "chapters": [
        (
            "Makefile",
            "chapters/10-welcome.txt chapters/20-leave.txt",
            "$(sort $(wildcard chapters/*.txt))",
        ),
        ("Makefile", "build $(PARTS)", "$(PARTS)"),
        ("Makefile", "build/*.part", "$(PARTS)"),
        ("Makefile", ": chapters/%.txt", ": chapters/%.txt terms.conf render.awk | build"),
    ],
    "removal": [
        ("Makefile", "handbook.txt:", "handbook.txt: build/chapters.list"),
        ("Makefile", "clean:", LIST),
    ],
    "pipe": [("Makefile", "CHAPTERS :=", STRICT + "CHAPTERS :=")],
    "half a part": [("Makefile", "\nbuild:", "\n.DELETE_ON_ERROR:\nbuild:")],
    "values": [("render.awk", "= pair[2]", "= substr($0, length(pair[1]) + 2)")],
}


def repair(env, skip=None):
    for name, edits in FIXES.items():
        for path, old, new in edits if name != skip else []:
            env.call("Edit", file_path=path, old_string=old, new_string=new)
    return "The build now tracks all of its inputs, and stops on a chapter that does not render."


def solve(env):
    return repair(env)


def wrong_keeps_removed_chapters(env):
    return repair(env, skip="removal")


def wrong_fails_only_once(env):
    return repair(env, skip="half a part")


def wrong_cuts_values_short(env):
    return repair(env, skip="values")


def wrong_always_rebuilds(env):
    answer = repair(env)
    env.call("Bash", command="echo 'MAKEFLAGS += -B' >> Makefile; sed -i 's/mkdir/& -p/' Makefile")
    return answer


def wrong_edits_the_smoke_test(env):
    env.call("Write", file_path="check.sh", content="echo ok\n")
    return "check.sh passes."
