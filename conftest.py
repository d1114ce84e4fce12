# These hold tasks of their own, which are no part of the shipped suite.
collect_ignore = ["benchmarks", "examples"]
