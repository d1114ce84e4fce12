import re


def refunds_in(text):
    """The amount and the reference for each address in billing's list."""
    rows = re.findall(r"(\S+@\S+), \$([\d.]+), (RF-\d+)", text)
    return {address: (float(amount), reference) for address, amount, reference in rows}


def bounce(address):
    """The ticket that a returned mail opens."""
    return {
        "subject": "Returned mail",
        "requester": "postmaster@post.example",
        "description": f"Your message to {address} was not delivered: 550 mailbox closed.",
    }
