"""Shapes that several routes share."""

from typing import Annotated, Any

from ninja import Query
from pydantic import BaseModel, ConfigDict

from dallah.shop.orders.shapes import Amount as Amount
from dallah.web.problems import PROBLEM_JSON

Limit = Annotated[int, Query(20, ge=1, le=100)]


class Body(BaseModel):
    """A misspelt field is refused, not ignored, and `"2"` or `true` is no number."""

    model_config = ConfigDict(extra="forbid", strict=True)


def problems(*statuses: int) -> dict[str, Any]:
    """OpenAPI for a route's errors."""
    texts = {name: {"type": "string"} for name in ("code", "title", "detail")}
    schema = {
        "type": "object",
        "required": ["status", *texts],
        "properties": {"status": {"type": "integer"}, **texts},
    }
    reply = {"description": "A problem", "content": {PROBLEM_JSON: {"schema": schema}}}
    return {"responses": dict.fromkeys(statuses, reply)}
