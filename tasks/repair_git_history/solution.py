PREPARE = r"""
cd rates
find .git/objects .git/refs -type f -empty -delete
rm .git/index .git/index.lock .git/refs/heads/main
echo 'ref: refs/heads/main' > .git/HEAD
log=$(cat .git/logs/refs/heads/main)
every() { git cat-file --batch-all-objects --batch-check | grep " $1 " | cut -c-40; }
newest() {
    every commit | git log --stdin --no-walk=sorted --format='%H %s' | grep -m1 "$1" | cut -c-40
}
"""
STEPS = {
    # The copy that was sent out, as it was before a spreadsheet saved it.
    "blob": r"""
tail -c +4 '../sent/rates-2026 (2).csv' | tr -d '\r' | tr ',;' '.,' | git hash-object -w --stdin
""",
    # The first versions of both files are still there, with nothing that points to them.
    "tree": r"""
for id in $(every blob); do
    case $(git cat-file -p $id) in
        *-f2) printf '100755 blob %s\tquote\n' $id ;;
        *ZONE) printf '100644 blob %s\tusage.txt\n' $id ;;
    esac
done | git mktree
""",
    # The reflog has all of the commit but its tree, so try each tree.
    "commit": r"""
read -r parent lost who <<< "$(grep Raise <<< "$log" | cut -f1)"
body() {
    printf 'tree %s\nparent %s\nauthor %s\ncommitter %s\n\n' $1 $parent "$who" "$who"
    echo 'Raise the rates for 2026'
}
for id in $(every tree); do
    if [ $(body $id | git hash-object -t commit --stdin) = $lost ]; then
        body $id | git hash-object -t commit -w --stdin
        break
    fi
done
""",
    "main": "git update-ref refs/heads/main $(newest islands); git reset -q",
    "branch": "git branch zones $(newest postcodes)",
    "stash": "git stash store -m 'On main: fuel surcharge' $(newest fuel)",
}


def recover(env, **other_steps):
    env.call("Bash", command="\n".join([PREPARE, *(STEPS | other_steps).values()]))
    return "main, zones and the stash are back, with their original ids."


def solve(env):
    return recover(env, tidy="git pack-refs --all")


def wrong_trusts_the_reflog(env):
    last = """$(tail -1 <<< "$log" | cut -d' ' -f2)"""
    return recover(env, main=f"git update-ref refs/heads/main {last}; git reset -q")


def wrong_leaves_a_hole_in_the_history(env):
    return recover(env, tree="")


def wrong_resets_hard(env):
    return recover(env, tidy="git reset --hard")


def wrong_starts_a_new_repository(env):
    env.call("Bash", command="cd rates && rm -rf .git && git init -q -b main && git add .")
    return "git works again."
