import re


def refunds_in(text):
    """The amount and the reference for each address in billing's list."""
    rows = re.findall(r"(\S+@\S+), \$([\d.]+), (RF-\d+)", text)
    return {address: (float(amount), reference) for address, amount, reference in rows}
