"""Migrations on SQLite that do not copy or read a large table more often than they must."""

from typing import Any, Self

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.sqlite3 import schema
from django.db.models import Field, Model


class DatabaseSchemaEditor(schema.DatabaseSchemaEditor):
    def __enter__(self) -> Self:
        self._is_step_of_upgrade = self.connection.in_atomic_block
        return super().__enter__()

    def __exit__(self, *error: Any) -> None:
        """Django checks every foreign key after each migration. `Upgrade` does so once."""
        if self._is_step_of_upgrade:
            BaseDatabaseSchemaEditor.__exit__(self, *error)
        else:
            super().__exit__(*error)

    def add_field(self, model: type[Model], field: "Field[Any, Any]") -> None:
        """Add a column with a constant default in place, where Django would rebuild the table."""
        if self._has_constant_default(field) and not (field.unique or field.is_relation):
            BaseDatabaseSchemaEditor.add_field(self, model, field)
        else:
            super().add_field(model, field)

    def skip_default_on_alter(self, field: "Field[Any, Any]") -> bool:
        """SQLite cannot drop a default, so a column keeps the one that filled the earlier rows."""
        return not field.null

    def _has_constant_default(self, field: "Field[Any, Any]") -> bool:
        if field.has_db_default():
            return not hasattr(field.db_default, "resolve_expression")
        is_computed = callable(field.default) and field.has_default()
        is_computed |= getattr(field, "auto_now", False) or getattr(field, "auto_now_add", False)
        return not (field.null or is_computed) and self.effective_default(field) is not None
