"""A stand-in for the table and the blob store. Each request is atomic, and reads are never stale."""

import json


class Backend:
    def __init__(self):
        self._rows = {}
        self._blobs = {}

    async def get(self, key):
        """Returns (value, version). A row that was never written gives (None, 0)."""
        text, version = self._rows.get(key, ("null", 0))
        return json.loads(text), version

    async def cas(self, key, version, value):
        """Writes a JSON value and adds 1 to the version, if the row still has that version.

        Returns whether it did. Rows cannot be deleted, and no request changes two of them.
        Never send a value of over 4,000 bytes, not even to see whether it fits.
        """
        if len(json.dumps(value)) > 4000:
            raise ValueError("The value is too large.")
        if self._rows.get(key, (None, 0))[1] != version:
            return False
        self._rows[key] = json.dumps(value), version + 1
        return True

    async def keys(self, prefix):
        """The keys of the rows that start with the prefix, sorted."""
        return sorted(key for key in self._rows if key.startswith(prefix))

    async def upload(self, key, text):
        """Creates or overwrites a blob."""
        self._blobs[key] = text

    async def download(self, key):
        """A blob's text, or None."""
        return self._blobs.get(key)

    async def delete(self, key):
        """Deletes a blob, if it exists."""
        self._blobs.pop(key, None)

    async def blobs(self, prefix=""):
        """The keys of the blobs that start with the prefix, sorted."""
        return sorted(key for key in self._blobs if key.startswith(prefix))
