"""Helpers for a service's records: look up, search, page, add, change and delete."""

import math
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from flask import abort

from pytest_claw.errors import InputError
from pytest_claw.gateway.dates import spell_day, spell_moment
from pytest_claw.gateway.search import fold, matches, rank, snippet
from pytest_claw.gateway.service import Service
from pytest_claw.gateway.shapes import PAGE_SIZE
from pytest_claw.gateway.validation import normalise
from pytest_claw.gateway.values import plain

State = dict[str, Any]
Record = dict[str, Any]

PART_LENGTH = 6000


class Limits(dict[str, Any]):
    """JSON Schema keywords for `Annotated`. Unlike a plain dict, it allows `| None` after it."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))

    def __get_pydantic_json_schema__(self, core: Any, inner: Callable[[Any], Record]) -> Record:
        """Makes the limits hold in the fields of a dataclass or a pydantic model too."""
        return inner(core) | self


# Types for a tool's parameters.
Page = Annotated[int, "Ask for `next_page` until it is null.", Limits(minimum=1)]
Query = Annotated[str, 'Words or "phrases" that must all occur in the record.']
Day = Annotated[str, "YYYY-MM-DD"]
Moment = Annotated[str, "Local time, YYYY-MM-DDTHH:MM"]
Text = Annotated[str, Limits(minLength=1)]
Amount = Annotated[float, Limits(minimum=0.01, maximum=10**12)]
Count = Annotated[int, Limits(minimum=1, maximum=10**9)]


class Table:
    """The records under one key of the state, which the service's shape declares a `table`.

    Lists show the id and the `brief` fields, and the start of the `preview` field. No reply or
    search of this class reveals a `private` field. Field names are separated by spaces.
    """

    def __init__(
        self, service: Service, key: str, *, brief: str = "", preview: str = "", private: str = ""
    ) -> None:
        fields = (service.shape or {}).get("properties", {})
        if fields.get(key, {}).get("unique") != "id":
            raise TypeError(f"the shape of {service.name} has no table {key!r}")
        self._service, self._key, self._shape = service, key, fields[key]["items"]
        self._brief, self._preview, self._private = brief.split(), preview, private.split()

    def lookup(self, state: State, value: str, field: str = "id") -> Record | None:
        """The first record with this value in the field, in any letter case."""
        records: list[Record] = state[self._key] if value else []
        return next((record for record in records if same(record[field], value)), None)

    def get(self, state: State, id_: str, *, or_by: str = "id") -> Record:
        """The record with this id, or with this value in the field `or_by`; else a 404."""
        record = self.lookup(state, id_) or self.lookup(state, id_, or_by)
        return record or abort(404, f"There is no {id_[:100]!r} among the {self._key}.")

    def show(self, record: Record) -> Record:
        return {field: value for field, value in record.items() if field not in self._private}

    def find(self, state: State, query: str = "", **wanted: Any) -> list[Record]:
        """The records that match the query and have each wanted value. None or "" matches all."""
        wanted = {field: plain(value) for field, value in wanted.items() if value not in (None, "")}
        return [
            record
            for record in state[self._key]
            if all(has(record[field], value) for field, value in wanted.items())
            and (not query or matches(query, self.show(record)))
        ]

    def page(self, state: State, records: list[Record], page: int) -> Record:
        return paged(state, records, page, self.summarise)

    def listing(self, state: State, page: int, query: str = "", **wanted: Any) -> Record:
        return self.page(state, self.find(state, query, **wanted), page)

    def summarise(self, record: Record) -> Record:
        if not self._brief:
            return self.show(record)
        summary = {field: record[field] for field in ("id", *self._brief)}
        return summary | ({"preview": snippet(record[self._preview])} if self._preview else {})

    def add(self, state: State, **fields: Any) -> Record:
        """A new record, with the shape's defaults and spellings; a 422 if it is not valid."""
        record = self._normalised({"id": ""} | fields)
        record["id"] = self._service.new_id(self._key, self._key[:3].upper())
        state[self._key].append(record)
        return record

    def preview_update(self, record: Record, **changes: Any) -> Record:
        """The record as `update` would leave it, to check a rule before anything changes."""
        return self._normalised(record | {k: v for k, v in changes.items() if v is not None})

    def update(self, record: Record, **changes: Any) -> Record:
        """Sets each field that is not None, and returns what the agent may see."""
        record.update(self.preview_update(record, **changes))
        return self.show(record)

    def delete(self, state: State, record: Record) -> Record:
        state[self._key].remove(record)
        return {"deleted": record["id"]}

    def refuse_duplicate(
        self, state: State, field: str, value: str | None, own: Record | None = None
    ) -> None:
        """A 409 if a record other than `own` has this value."""
        if value and (other := self.lookup(state, value, field)) and other is not own:
            abort(409, f"{other['id']} already has the {field} {value!r}.")

    def _normalised(self, fields: Record) -> Record:
        try:
            record: Record = normalise(fields, self._shape, "Invalid arguments")
        except InputError as error:
            abort(422, str(error))
        return record


def paged(
    state: State, records: list[Record], page: int, view: Callable[[Record], Record] = dict
) -> Record:
    size = max(1, state.get("page_size", PAGE_SIZE))
    items = [view(record) for record in records[(page - 1) * size : page * size]]
    next_page = page + 1 if page * size < len(records) else None
    return {"total": len(records), "page": page, "next_page": next_page, "items": items}


def paged_text(text: str, page: int) -> Record:
    """One page of a long text."""
    pages = max(1, math.ceil(len(text) / PART_LENGTH))
    if page > pages:
        abort(404, f"The last page is {pages}.")
    content = text[(page - 1) * PART_LENGTH : page * PART_LENGTH]
    next_page = page + 1 if page < pages else None
    return {"page": page, "pages": pages, "next_page": next_page, "content": content}


def ranked(records: list[Record], query: str, title: str, body: str) -> list[Record]:
    """The records that share a word with the query, best first. Their `tags` count as title."""
    documents = [(" ".join([r[title], *r.get("tags", ())]), r[body]) for r in records]
    return [records[index] for index in rank(query, documents)]


def same(one: Any, other: Any) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return fold(one) == fold(other)
    return bool(one == other)


def has(value: Any, wanted: Any) -> bool:
    """Whether a value is the wanted one, or is a list that holds it."""
    return any(same(entry, wanted) for entry in (value if isinstance(value, list) else [value]))


def require(record: Record, *statuses: str) -> Record:
    """The record, if its `status` is one of these; else a 409."""
    if record["status"] not in statuses:
        needed = " or ".join(statuses)
        abort(409, f"{record['id']} is {record['status']}; for this it must be {needed}.")
    return record


def as_day(text: str) -> str:
    """An agent's date as YYYY-MM-DD; else a 422."""
    return _spell_or_abort(spell_day, text)


def as_moment(text: str) -> str:
    """An agent's date and time as YYYY-MM-DDTHH:MM; else a 422."""
    return _spell_or_abort(spell_moment, text)


def between(records: Iterable[Record], field: str, since: str, until: str) -> list[Record]:
    """The records whose date lies in the range, both days included. "" leaves an end open."""
    if not since and not until:
        return list(records)
    first, last = as_day(since or "0001-01-01"), as_day(until or "9999-12-31")
    return [r for r in records if r[field] and first <= r[field][:10] <= last]


def newest_first(records: Iterable[Record], field: str) -> list[Record]:
    return sorted(records, key=lambda record: record[field] or "")[::-1]


def _spell_or_abort(spell: Callable[[str], str], text: str) -> str:
    try:
        return spell(text)
    except ValueError as error:
        abort(422, str(error))
