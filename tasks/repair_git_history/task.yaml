title: Recover a git repository after a power cut
prompt: |
  The power went just after I committed, and git no longer works in rates/. There is no remote and
  no backup. Please get it back to how it was:

  - `main` checked out, at the last commit that I made on it.
  - My `zones` branch, as it was after I rebased it.
  - My stash about the fuel surcharge, back in `git stash list`. I had dropped the other one.
  - The whole history readable, with the same commit ids, since our invoices quote them, and no
    errors from `git fsck --full`.

  I have uncommitted work in there, which must stay as it is, and stay uncommitted. Anything else
  in the workspace is yours to use.
group: general
category: repair
family: engineering
language: en
limits: {turns: 80, seconds: 2400}
requires: [git, find, grep]
tags: [hard]
