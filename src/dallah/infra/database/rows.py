"""Reading and writing models without the ORM's query compiler.

Every value passes through Django's own converters, so a row is the same as the ORM would give or
store. Unlike the ORM, these functions send no signal and call neither `__init__` nor `pre_save`.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache
from operator import attrgetter, itemgetter
from types import NoneType
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models import Model
from django.db.models.base import ModelState
from django.utils.functional import cached_property

from dallah.infra.database.sql import (
    among,
    execute,
    fetch_all,
    fetch_among,
    listed,
    on_sqlite,
    open_cursor,
)

M = TypeVar("M", bound=Model)
_Column = tuple[str, type, Any]  # an attribute's name, its `_plain_type`, and its field
_Source = tuple[str, list[Any]]  # the VALUES or SELECT of an INSERT, with its parameters

_MOST_PARAMETERS = 999  # in one statement, on the oldest SQLite that Django runs on
# Past this many rows the database is sent one JSON value, since thousands of parameters take longer
# to compile and to bind than to store.
_MOST_ROWS_AS_PARAMETERS = 50
_FEWEST_ROWS_BY_COLUMN = 20
_WRITTEN_AS_TEXT = (date, time, timedelta, Decimal, UUID)
_INEXACT_IN_JSON = (models.BinaryField, models.FloatField, models.DecimalField)
_MOST_ROWS_PREPARED = 10  # each number of rows is another statement for PostgreSQL to keep
# Values that these fields hand to the driver, and get from it, unchanged.
_PLAIN_TYPES: dict[type, type] = {
    **dict.fromkeys((models.CharField, models.TextField, models.EmailField, models.URLField), str),
    **dict.fromkeys((models.IntegerField, models.BigIntegerField, models.BigAutoField), int),
    **dict.fromkeys((models.PositiveIntegerField, models.PositiveBigIntegerField), int),
    models.PositiveSmallIntegerField: int,
    models.BooleanField: bool,
}


class Columns(Generic[M]):
    """One model's part of a SELECT, which turns its part of each row into an instance.

    `alias` is the table's name in the query, and `after` is the part that comes before it. Fields
    that are not among `only`, or are among `without`, are deferred. Columns that are `in_json` can
    also be read from the rows of `json_rows`.
    """

    def __init__(
        self,
        model: type[M],
        alias: str,
        *,
        after: "Columns[Any] | None" = None,
        only: Sequence[str] = (),
        without: Collection[str] = (),
        in_json: bool = False,
    ) -> None:
        self.model, self.alias, self.in_json = model, alias, in_json
        self.fields = _fields(model, only, without)
        if in_json and any(type(f) in (models.FloatField, models.BinaryField) for f in self.fields):
            raise TypeError(f"JSON cannot carry {model.__name__}'s float or binary field exactly.")
        self._names = [field.attname for field in self.fields]
        start: int = after.span.stop if after else 0
        self.span: slice = slice(start, start + len(self.fields))
        own = [f'{alias}."{f.column}"{"::text" * self._is_sent_as_text(f)}' for f in self.fields]
        self.sql: str = ", ".join([after.sql, *own] if after else own)  # with the parts before it
        self._select = f'SELECT {self.sql} FROM "{model._meta.db_table}" {alias} WHERE '

    def values(self, row: Sequence[Any]) -> list[Any]:
        """Return this part of `row` as Python values, in the order of the fields."""
        values = list(row[self.span])
        for at, convert, column, dialect in self.converters:
            values[at] = convert(values[at], column, dialect)
        return values

    def of(self, row: Sequence[Any], **related: Model | None) -> M:
        """Return this part of `row` as an instance, which knows the `related` ones."""
        values = dict(zip(self._names, self.values(row), strict=True))
        # The router chooses afresh for any later query, whichever database this row came from.
        return _instance(self.model, values, DEFAULT_DB_ALIAS, related)

    def of_each(self, rows: Sequence[Sequence[Any]]) -> list[M]:
        """As `of` for each row. Among many, a value that a column repeats is converted once."""
        if len(rows) < _FEWEST_ROWS_BY_COLUMN:
            return [self.of(row) for row in rows]
        columns: list[Any] = list(zip(*rows, strict=True))[self.span]
        for at, convert, *how in self.converters:
            if isinstance(self.fields[at], models.JSONField):  # each row needs its own list
                columns[at] = [[] if v == "[]" else convert(v, *how) for v in columns[at]]
            else:
                converted = {value: convert(value, *how) for value in set(columns[at])}
                columns[at] = list(map(converted.__getitem__, columns[at]))
        named = (dict(zip(self._names, each, strict=True)) for each in zip(*columns, strict=True))
        return [_instance(self.model, values, DEFAULT_DB_ALIAS, {}) for values in named]

    def if_joined(self, row: Sequence[Any]) -> M | None:
        """As `of`, for the side of an outer join that may be missing."""
        return None if row[self._key_at] is None else self.of(row)

    def where(self, condition: str, parameters: Sequence[Any] = (), **related: Model) -> list[M]:
        """Select from this table alone. `condition` is all that follows WHERE."""
        found = fetch_all(self._select + condition, parameters, prepare=True)
        return [self.of(row, **related) for row in found]

    def among(self, name: str, keys: Iterable[Any], *, prepare: bool = False) -> list[Any]:
        """Return the driver's rows in which the field `name`, a number or text, is in `keys`."""
        field = _field(self.model, name)
        kind = "bigint" if _plain_type(field) is int else "text"
        return fetch_among(self._select + among(f'"{field.column}"', kind), keys, prepare=prepare)

    @cached_property
    def _key_at(self) -> int:
        return int(self.span.start + self.fields.index(self.model._meta.pk_fields[0]))

    @cached_property
    def converters(self) -> list[tuple[int, Callable[..., Any], Any, Any]]:
        """The calls that Django's compiler would make on each row, in its order."""
        dialect, calls = _dialect(), []
        for at, field in enumerate(self.fields):
            column = field.get_col(self.alias)
            converters = dialect.ops.get_db_converters(column) + column.get_db_converters(dialect)
            if self._is_sent_as_text(field) and not isinstance(field, models.JSONField):
                converters.insert(0, _parse_text)
            calls += [(at, convert, column, dialect) for convert in converters]
        return calls

    def _is_sent_as_text(self, field: Any) -> bool:
        """Inside JSON, PostgreSQL's values lose their types. SQLite's never had any."""
        return self.in_json and not on_sqlite() and _plain_type(field) is NoneType


def find(model: type[M], pk: object, *, for_update: bool = False) -> M | None:
    """As `model.objects.filter(pk=pk).first()`. `for_update` locks the row, in a transaction."""
    key, lock = model._meta.pk, " FOR UPDATE" if for_update and not on_sqlite() else ""
    found = _columns(model).where(f'"{key.column}" = %s{lock}', [db_value(model, key.name, pk)])
    return found[0] if found else None


def models_among(model: type[M], name: str, keys: Iterable[Any]) -> list[M]:
    """As `model.objects.filter(name__in=keys)`, in no particular order."""
    columns = _columns(model)
    return columns.of_each(columns.among(name, keys))


def values_among(model: type[Model], name: str, keys: Iterable[Any], *only: str) -> list[Any]:
    """As `model.objects.filter(name__in=keys).values_list(*only)`, in no particular order."""
    columns = _columns(model, *only)
    found = columns.among(name, keys)
    return [tuple(columns.values(row)) for row in found] if columns.converters else found


def db_value(model: type[Model], name: str, value: object) -> Any:
    """Return `value` as the parameter that the field `name` takes in a statement."""
    return _field(model, name).get_db_prep_save(value, _dialect())


def insert(rows: Sequence[Model], *, replace: bool = False) -> None:
    """Save new rows of one model, and give each its id, unless they come with theirs.

    With `replace`, a row whose primary key is taken overwrites the stored one.
    """
    if not rows:
        return
    model = type(rows[0])
    auto = model._meta.auto_field if rows[0].pk is None else None
    fields, plan, _table, _names, marks = _insert_parts(model, auto)
    if len(rows) > _MOST_ROWS_AS_PARAMETERS:
        stored = list(map(vars, rows))
        columns = [list(map(itemgetter(field.attname), stored)) for field in fields]
        sources = _packed_sources(model, auto, columns)
    else:
        sources = _listed_sources(_db_values(rows, plan), marks)
    ids = _run_inserts(model, auto, sources, len(rows), replace=replace)
    mark_as_stored(rows)
    for row, pk in zip(rows, ids, strict=True) if auto else ():
        setattr(row, auto.attname, pk)  # type: ignore[union-attr]


def insert_values(
    model: type[Model],
    names: Sequence[str],
    rows: Collection[Sequence[Any]],
    *,
    replace: bool = False,
    **same: Any,
) -> None:
    """As `insert`, for rows that need no instance. Each has a value for each of `names`.

    In other fields, all the rows have what `same` gives, or else one default.
    """
    if len(rows) <= _MOST_ROWS_AS_PARAMETERS:
        made = [new_row(model, **dict(zip(names, row, strict=True)), **same) for row in rows]
        insert(made, replace=replace)
        return
    given = dict(zip(names, zip(*rows, strict=True), strict=True))
    auto = None if model._meta.pk.attname in given else model._meta.auto_field
    others = vars(new_row(model, **same))
    attributes = (field.attname for field in _insert_parts(model, auto)[0])
    columns = [given.get(name) or [others[name]] * len(rows) for name in attributes]
    _run_inserts(model, auto, _packed_sources(model, auto, columns), len(rows), replace=replace)


def _run_inserts(
    model: type[Model], auto: Any, sources: list[_Source], count: int, *, replace: bool
) -> list[int]:
    """Insert `count` rows, and return their values of `auto`, if the database is to fill that."""
    fields, _unused, table, names, _marks = _insert_parts(model, auto)
    ending = ""
    if replace:
        changes = ", ".join(f'"{field.column}" = excluded."{field.column}"' for field in fields)
        ending = f' ON CONFLICT ("{model._meta.pk.column}") DO UPDATE SET {changes}'
    if auto and not on_sqlite():
        ending += f' RETURNING "{auto.column}"'
    ids: list[int] = []
    together = transaction.atomic(savepoint=False) if len(sources) > 1 else nullcontext()
    with together, open_cursor(prepare=count <= _MOST_ROWS_PREPARED) as cursor:
        for source, parameters in sources:
            cursor.execute(f"INSERT INTO {table} ({names}) {source}{ending}", parameters)
            ids += _new_ids(cursor) if auto else ()
    return ids


def _listed_sources(values: Sequence[Sequence[Any]], marks: str) -> list[_Source]:
    """Give each value as a parameter, in as many statements as that takes."""
    step = _MOST_PARAMETERS // len(values[0]) if on_sqlite() else len(values)
    return [
        (f"VALUES {', '.join([marks] * len(some))}", [value for row in some for value in row])
        for some in (values[start : start + step] for start in range(0, len(values), step))
    ]


def _packed_sources(model: type[Model], auto: Any, given: Sequence[Any]) -> list[_Source]:
    """Pack the rows into one JSON value. `given` has a column of values for each field.

    A column that is the same in every row is sent only once.
    """
    fields, plan, table, names, marks = _insert_parts(model, auto)
    columns = [_db_column(values, *each[1:]) for values, each in zip(given, plan, strict=True)]
    # The first column is always packed, so that the JSON says how many rows there are.
    packed = [at for at, each in enumerate(columns) if not at or each.count(each[0]) < len(each)]
    rows = list(zip(*(columns[at] for at in packed), strict=True))
    if not on_sqlite():
        first = _as_json(fields, [[values[0] for values in columns]])
        source = f"json_populate_recordset(json_populate_record(NULL::{table}, %s::json -> 0), %s)"
        varying = _as_json([fields[at] for at in packed], rows)
        return [(f"SELECT {names} FROM {source} given", [first, varying])]
    # SQLite's JSON has no bytes, may round a float, and ends a text at a null character.
    is_exact = not any(isinstance(field, _INEXACT_IN_JSON) for field in fields)
    if not is_exact or "\\u0000" in (text := listed(rows)):
        return _listed_sources(list(zip(*columns, strict=True)), marks)
    parts = [
        f"json_extract(value, '$[{packed.index(at)}]')" if at in packed else "%s"
        for at in range(len(columns))
    ]
    same = [values[0] for at, values in enumerate(columns) if at not in packed]
    return [(f"SELECT {', '.join(parts)} FROM json_each(%s) WHERE true", [*same, text])]


def _db_column(values: Sequence[Any], plain: type, field: Any) -> Sequence[Any]:
    """Return one field's values as parameters."""
    if {plain, NoneType}.issuperset(map(type, values)):
        return values
    dialect, found = _dialect(), []
    latest = converted = None
    for value in values:
        # Rows that are written together mostly share one time, and have empty lists.
        if value is not latest and not value == [] == latest:
            latest = value
            converted = None if value is None else field.get_db_prep_save(value, dialect)
        found.append(converted)
    return found


def insert_statement(rows: Sequence[Model]) -> tuple[str, list[str]]:
    """Return an INSERT for PostgreSQL, whose text is the same for any number of rows."""
    model = type(rows[0])
    auto = model._meta.auto_field if rows[0].pk is None else None
    fields, plan, table, names, _marks = _insert_parts(model, auto)
    sql = f"INSERT INTO {table} ({names}) SELECT {names} FROM {_given(table)}"
    return sql, [_as_json(fields, _db_values(rows, plan))]


def mark_as_stored(rows: Iterable[Model]) -> None:
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(
    rows: Sequence[Model], *, only: Sequence[str] = (), without: Collection[str] = ()
) -> None:
    """Write stored rows of one model. SQLite rewrites the index of every column that is set."""
    if not rows:
        return
    model = type(rows[0])
    table, key = f'"{model._meta.db_table}"', model._meta.pk
    if not (fields := _fields(model, only, [*without, key.name])):  # the key is all that it has
        return
    values = _db_values(rows, _plan([*fields, key]))
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    one_row = f'UPDATE {table} SET {changes} WHERE "{key.column}" = %s'
    if len(rows) == 1:
        execute(one_row, values[0], prepare=True)
        return
    if on_sqlite():
        with transaction.atomic(savepoint=False), open_cursor() as cursor:
            cursor.executemany(one_row, values)
        return
    changes = ", ".join(f'"{field.column}" = given."{field.column}"' for field in fields)
    own_key = f'{table}."{key.column}"'
    # The keys are given again, or the planner would read the whole table for the join.
    execute(
        f"""UPDATE {table} SET {changes} FROM {_given(table)}
        WHERE {own_key} = given."{key.column}" AND {own_key} = ANY(%s)""",
        [_as_json([*fields, key], values), [row.pk for row in rows]],
    )


def new_row(model: type[M], **values: Any) -> M:
    """As `model(**values)`, at a fraction of the cost. Foreign keys are given by their ids."""
    fixed, computed = _defaults(model)
    complete = fixed | values
    for name, make in computed:
        if name not in values:
            complete[name] = make()
    return _instance(model, complete, None, {})


def copy_row(row: M) -> M:
    """As `copy.copy(row)`, at a fraction of the cost."""
    return _instance(type(row), vars(row).copy(), row._state.db, row._state.fields_cache.copy())


def set_related(row: Model, **related: Model | None) -> None:
    """Tell `row` the instances that its foreign keys already name, so that it queries for none."""
    row._state.fields_cache.update(related)


def link(row: Model, name: str, related: Any) -> None:
    """As `setattr(row, name, related)` for a foreign key to an `id`, at a fraction of the cost."""
    vars(row)[f"{name}_id"] = related.id
    row._state.fields_cache[name] = related


def values_of(row: Model) -> Any:
    """Return the value of every field but the primary key, to compare two states of a row."""
    return _getter(type(row))(row)


def _instance(model: type[M], values: dict[str, Any], alias: str | None, related: Any) -> M:
    """Build an instance as unpickling does. `Model.from_db` would be several times as slow."""
    row, state = model.__new__(model), ModelState()
    state.db, state.adding, state.fields_cache = alias, alias is None, related
    values["_state"] = state
    row.__dict__ = values
    return row


@cache
def _dialect() -> Any:
    """A connection object that is never opened, so that all threads can share its converters."""
    return connections.create_connection(DEFAULT_DB_ALIAS)


def _parse_text(text: str | None, column: Any, _dialect: Any) -> Any:
    return column.output_field.to_python(text)


def _db_values(rows: Sequence[Model], plan: Sequence[_Column]) -> list[list[Any]]:
    """Return each row's values as parameters."""
    dialect, found = _dialect(), []
    latest: dict[str, tuple[Any, Any]] = {}  # of each field: a value, and what it became
    for row in rows:
        values = []
        for name, plain, field in plan:
            value = getattr(row, name)
            if type(value) is not plain and value is not None:
                # Rows that are written together mostly share one time, and have empty lists.
                known = latest.get(name)
                if not (known and (value is known[0] or value == [] == known[0])):
                    known = latest[name] = value, field.get_db_prep_save(value, dialect)
                value = known[1]
            values.append(value)
        found.append(values)
    return found


def _plan(fields: Iterable[Any]) -> list[_Column]:
    return [(field.attname, _plain_type(field), field) for field in fields]


def _new_ids(cursor: Any) -> Iterable[int]:
    if on_sqlite():  # it has one writer, so the ids of one statement follow each other
        return range(cursor.lastrowid - cursor.rowcount + 1, cursor.lastrowid + 1)
    return sorted(pk for (pk,) in cursor.fetchall())


def _given(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, %s) given"


def _as_json(fields: Sequence[Any], values: Iterable[Sequence[Any]]) -> str:
    names = [field.column for field in fields]
    objects = [dict(zip(names, row, strict=True)) for row in values]
    return json.dumps(objects, ensure_ascii=False, default=_json_value)


def _json_value(value: Any) -> Any:
    """Unwrap psycopg's `Jsonb`. PostgreSQL parses the other types from their text."""
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    return str(value) if isinstance(value, _WRITTEN_AS_TEXT) else value.obj


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


def _fields(model: type[Model], only: Sequence[str], without: Collection[str]) -> list[Any]:
    chosen = [_field(model, name) for name in only] or model._meta.concrete_fields
    return [each for each in chosen if each.name not in without and each.attname not in without]


def _plain_type(field: Any) -> type:
    """Return the type of the values that need no converting, or `NoneType` if all do."""
    return _PLAIN_TYPES.get(type(getattr(field, "target_field", field)), NoneType)


@cache
def _columns(model: type[M], *only: str) -> Columns[M]:
    return Columns(model, "own", only=only)


@cache
def _insert_parts(
    model: type[Model], left_out: object
) -> tuple[list[Any], list[_Column], str, str, str]:
    fields = [each for each in model._meta.concrete_fields if each is not left_out]
    names = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    return fields, _plan(fields), f'"{model._meta.db_table}"', names, f"({marks})"


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.concrete_fields
    computed = [(f.attname, f.default) for f in fields if f.has_default() and callable(f.default)]
    return {field.attname: field.get_default() for field in fields}, computed


@cache
def _getter(model: type[Model]) -> Callable[[Model], Any]:
    return attrgetter(*(f.attname for f in model._meta.concrete_fields if not f.primary_key))
