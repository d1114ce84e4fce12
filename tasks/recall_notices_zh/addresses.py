def dead_addresses(task, customers):
    """Each address at which nobody reads mail, with its customer's case."""
    contacts = {c["name"]: [person["email"] for person in c["contacts"]] for c in customers}
    counts = {"refused": 1, "unreachable": 2, "returned": 1, "left": 1}
    return {
        address: case
        for case, count in counts.items()
        for address in contacts[task.values[case]][:count]
    }


def domain(address):
    return address.partition("@")[2]
