"""A stand-in for our table, the bank and the clock. Each request is atomic. Times are in seconds."""

import json


class Backend:
    def __init__(self):
        self._rows = {}
        self._transfers = []
        self._time = 1_800_000_000
        self._clock_error = 0
        self._has_funds = True
        self._blocked = set()

    async def get(self, key):
        """Returns (value, version). A row that was never written gives (None, 0)."""
        text, version = self._rows.get(key, ("null", 0))
        return json.loads(text), version

    async def cas(self, key, version, value):
        """Writes a JSON value and adds 1 to the version, if the row still has that version.

        Returns whether it did. Rows cannot be deleted, and no request changes two of them.
        """
        if self._rows.get(key, (None, 0))[1] != version:
            return False
        self._rows[key] = json.dumps(value), version + 1
        return True

    async def keys(self, prefix):
        """The keys of the rows that start with the prefix, sorted."""
        return sorted(key for key in self._rows if key.startswith(prefix))

    async def now(self):
        """The time. Each reading may be up to 20 seconds ahead of the bank's clock, or behind it."""
        return self._time + self._clock_error

    async def transfer(self, key, reference, account, cents, not_after=None):
        """Asks the bank to pay. The first of these that applies is the answer:

        "expired"   The request arrived after not_after, by the bank's clock. It does nothing.
        "paid"      A transfer with this key was made in the last 10 minutes. It does nothing.
        "declined"  We lack the funds just now, or the seller's account is blocked. It does nothing.
        "paid"      The transfer is made, for good.
        """
        if not_after is not None and self._time > not_after:
            return "expired"
        if any(t["key"] == key and self._time - t["at"] <= 600 for t in self._transfers):
            return "paid"
        if not self._has_funds or account in self._blocked:
            return "declined"
        self._transfers.append(
            {"key": key, "reference": reference, "account": account, "cents": cents, "at": self._time}
        )
        return "paid"

    async def statement(self, reference):
        """The transfers with this reference. A transfer takes up to 8 minutes to show here."""
        return [t for t in self._transfers if t["reference"] == reference and self._time - t["at"] >= 480]
