# test_contract.py runs a copy of this project.
collect_ignore = ["contract"]
