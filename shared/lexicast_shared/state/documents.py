"""Things that are stored whole and fetched by id: a service's own, and its copies of others'."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from lexicast_shared.db.among import among
from lexicast_shared.db.bulk import IDS_PER_QUERY, chunked, upsert_rows
from lexicast_shared.db.database import Database
from lexicast_shared.db.revisions import next_revision
from lexicast_shared.db.tables import documents
from lexicast_shared.eventlog.messages import Message
from lexicast_shared.state.mirror import Mirror, Mirrors

D = TypeVar("D", bound=BaseModel)
Other = TypeVar("Other", bound=BaseModel)
V = TypeVar("V")

_OF_TWO_KINDS = sa.select(*documents.c["kind", "id", "body"]).where(
    among(documents.c.id, "ids"),
    (documents.c.kind == sa.bindparam("one")) | (documents.c.kind == sa.bindparam("other")),
)


class Change(NamedTuple, Generic[D]):
    id: str
    before: D | None
    after: D


class Documents(Generic[D]):
    def __init__(self, kind: str, schema: type[D]) -> None:
        self.kind = kind
        self.schema = schema
        self._every_field = set(schema.model_fields)
        self._all = sa.select(*documents.c["id", "sequence", "body"]).where(
            documents.c.kind == kind
        )
        self._one = self._all.where(documents.c.id == sa.bindparam("id"))
        self._some = self._all.where(among(documents.c.id, "ids"))

    def get(self, connection: Connection, id: str) -> D | None:
        row = connection.execute(self._one, {"id": id}).first()
        return self.schema.model_validate_json(row.body) if row else None

    def get_many(self, connection: Connection, ids: Collection[str]) -> dict[str, D]:
        return {id: document for id, (_, document) in self._stored(connection, ids).items()}

    def existing(self, connection: Connection, ids: Collection[str]) -> set[str]:
        query = self._some.with_only_columns(documents.c.id)
        chunks = chunked(ids, IDS_PER_QUERY)
        return {id for chunk in chunks for id in connection.scalars(query, {"ids": chunk})}

    def listed(
        self, connection: Connection, after: str, limit: int, withdrawn: bool = False
    ) -> list[tuple[str, D]]:
        query = self._all.where(documents.c.id > after, documents.c.withdrawn == withdrawn)
        rows = connection.execute(query.order_by("id").limit(limit))
        return [(row.id, self.schema.model_validate_json(row.body)) for row in rows]

    def current(self, db: Database) -> Iterator[D]:
        """All that are not withdrawn, as a stream."""
        for row in db.stream(self._all.where(~documents.c.withdrawn)):
            yield self.schema.model_validate_json(row.body)

    def by_id(self, db: Database) -> Iterator[tuple[str, D]]:
        for row in db.stream(self._all):
            yield row.id, self._to_hold(row.body)

    def changed(
        self, connection: Connection, after: tuple[int, str], limit: int
    ) -> list[tuple[tuple[int, str], D]]:
        """In the order of their last change, each with its place in that order."""
        place = documents.c["revision", "id"]
        query = self._all.add_columns(documents.c.revision).where(
            documents.c.revision >= after[0], sa.tuple_(*place) > after
        )
        rows = connection.execute(query.order_by(*place).limit(limit))
        return [((r.revision, r.id), self.schema.model_validate_json(r.body)) for r in rows]

    def put(self, connection: Connection, by_id: Mapping[str, D]) -> None:
        if by_id:
            revision = next_revision(connection, self.kind)
            self._write(connection, revision, {id: (0, each) for id, each in by_id.items()})

    def delete(self, connection: Connection, ids: Collection[str]) -> None:
        """Only for a kind that is not mirrored, as a mirror would not notice."""
        for chunk in chunked(ids, IDS_PER_QUERY):
            these = documents.delete().filter_by(kind=self.kind).where(documents.c.id.in_(chunk))
            connection.execute(these)

    def copy(
        self, connection: Connection, announced: Sequence[tuple[Message, D | None]]
    ) -> list[Change[D]]:
        """Keeps the newest of each thing that another service announced. None deletes it."""
        # Taken first, which keeps another replica out between the read and the write.
        revision = next_revision(connection, self.kind)
        stored = self._stored(connection, {message.key for message, _ in announced})
        latest: dict[str, tuple[int, D | None]] = {}
        for message, document in announced:
            known = latest.get(message.key) or stored.get(message.key)
            if known is None or message.sequence > known[0]:
                latest[message.key] = (message.sequence, document)
        newer = {id: (number, each) for id, (number, each) in latest.items() if each is not None}
        self.delete(connection, latest.keys() - newer.keys())
        self._write(connection, revision, newer)
        return [
            Change(id, stored[id][1] if id in stored else None, document)
            for id, (_, document) in newer.items()
        ]

    def mirror(self, mirrors: Mirrors) -> Mirror[dict[str, D]]:
        return self.mirror_as(mirrors, {}, lambda known, changed: known | changed)

    def mirror_as(
        self, mirrors: Mirrors, empty: V, update: Callable[[V, dict[str, D]], V]
    ) -> Mirror[V]:
        """Mirrors the documents in a form of the caller's, which `update` brings up to date."""

        def load(connection: Connection, value: V, revision: int) -> V:
            rows = connection.execute(self._all.where(documents.c.revision > revision))
            for chunk in rows.partitions(IDS_PER_QUERY):
                value = update(value, {id: self._to_hold(body) for id, _, body in chunk})
            return value

        return mirrors.add(self.kind, empty, load)

    def _to_hold(self, body: str) -> D:
        """A stored document has every field, so all can share the set that says so.

        A question's own set would be more than half of its memory.
        """
        document = self.schema.model_validate_json(body)
        object.__setattr__(document, "__pydantic_fields_set__", self._every_field)
        return document

    def _stored(self, connection: Connection, ids: Collection[str]) -> dict[str, tuple[int, D]]:
        return {
            row.id: (row.sequence, self.schema.model_validate_json(row.body))
            for chunk in chunked(ids, IDS_PER_QUERY)
            for row in connection.execute(self._some, {"ids": chunk})
        }

    def _write(
        self, connection: Connection, revision: int, by_id: Mapping[str, tuple[int, D]]
    ) -> None:
        rows = [
            (self.kind, id, revision, sequence, _is_withdrawn(each), each.model_dump_json())
            for id, (sequence, each) in by_id.items()
        ]
        upsert_rows(connection, documents, rows)


def get_both(
    connection: Connection, ids: list[str], one: Documents[D], other: Documents[Other]
) -> tuple[dict[str, D], dict[str, Other]]:
    """Two kinds of document under the same few ids, in a single round trip."""
    kinds = {"one": one.kind, "other": other.kind}
    rows = connection.execute(_OF_TWO_KINDS, {"ids": ids, **kinds}).all()

    def parsed(wanted: Documents[Any]) -> dict[str, Any]:
        parse = wanted.schema.model_validate_json
        return {id: parse(body) for kind, id, body in rows if kind == wanted.kind}

    return parsed(one), parsed(other)


def _is_withdrawn(document: BaseModel) -> bool:
    return bool(vars(document).get("withdrawn"))
