"""Reading and building models without the ORM's query compiler. `writes` stores them.

Every value passes through Django's own converters, so a row is the same as the ORM would give.
Unlike the ORM, these functions send no signal and do not call `__init__`.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from operator import attrgetter
from types import NoneType
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Model
from django.db.models.base import ModelState
from django.utils.functional import cached_property

from dallah.infra.database.sql import (
    among,
    fetch_all,
    fetch_among,
    on_sqlite,
)

M = TypeVar("M", bound=Model)

_FEWEST_ROWS_BY_COLUMN = 20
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
        self.fields = chosen_fields(model, only, without)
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
        kind = "bigint" if plain_type(field) is int else "text"
        return fetch_among(self._select + among(f'"{field.column}"', kind), keys, prepare=prepare)

    @cached_property
    def _key_at(self) -> int:
        return int(self.span.start + self.fields.index(self.model._meta.pk_fields[0]))

    @cached_property
    def converters(self) -> list[tuple[int, Callable[..., Any], Any, Any]]:
        """The calls that Django's compiler would make on each row, in its order."""
        dialect, calls = shared_dialect(), []
        for at, field in enumerate(self.fields):
            column = field.get_col(self.alias)
            converters = dialect.ops.get_db_converters(column) + column.get_db_converters(dialect)
            if self._is_sent_as_text(field) and not isinstance(field, models.JSONField):
                converters.insert(0, _parse_text)
            calls += [(at, convert, column, dialect) for convert in converters]
        return calls

    def _is_sent_as_text(self, field: Any) -> bool:
        """Inside JSON, PostgreSQL's values lose their types. SQLite's never had any."""
        return self.in_json and not on_sqlite() and plain_type(field) is NoneType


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
    return _field(model, name).get_db_prep_save(value, shared_dialect())


def mark_as_stored(rows: Iterable[Model]) -> None:
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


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
def shared_dialect() -> Any:
    """A connection object that is never opened, so that all threads can share its converters."""
    return connections.create_connection(DEFAULT_DB_ALIAS)


def _parse_text(text: str | None, column: Any, _dialect: Any) -> Any:
    return column.output_field.to_python(text)


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


def chosen_fields(model: type[Model], only: Sequence[str], without: Collection[str]) -> list[Any]:
    chosen = [_field(model, name) for name in only] or model._meta.concrete_fields
    return [each for each in chosen if each.name not in without and each.attname not in without]


def plain_type(field: Any) -> type:
    """Return the type of the values that need no converting, or `NoneType` if all do."""
    return _PLAIN_TYPES.get(type(getattr(field, "target_field", field)), NoneType)


@cache
def _columns(model: type[M], *only: str) -> Columns[M]:
    return Columns(model, "own", only=only)


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.concrete_fields
    computed = [(f.attname, f.default) for f in fields if f.has_default() and callable(f.default)]
    return {field.attname: field.get_default() for field in fields}, computed


@cache
def _getter(model: type[Model]) -> Callable[[Model], Any]:
    return attrgetter(*(f.attname for f in model._meta.concrete_fields if not f.primary_key))
