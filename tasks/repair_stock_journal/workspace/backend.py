"""A stand-in for the object store. Each request is atomic, and reads are never stale."""

import json


class Backend:
    def __init__(self):
        self._objects = {"snap/00000000": '{"stock": 0}'}

    async def create(self, name, value):
        """Stores a JSON value if there is no object of that name. Returns whether it did."""
        if name in self._objects:
            return False
        self._objects[name] = json.dumps(value)
        return True

    async def get(self, name):
        """An object's value, or None."""
        return json.loads(self._objects.get(name, "null"))

    async def delete(self, name):
        """Deletes an object, if it exists."""
        self._objects.pop(name, None)

    async def names(self, prefix=""):
        """The names that start with the prefix, sorted."""
        return sorted(name for name in self._objects if name.startswith(prefix))
