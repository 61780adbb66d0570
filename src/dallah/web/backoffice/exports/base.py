from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

from django.http import QueryDict
from django.utils import timezone
from django.utils.module_loading import import_string
from django_stubs_ext import StrOrPromise

from dallah.shop.accounts.roles import Right
from dallah.shop.exports.models import ExportFile
from dallah.shop.store.models import current_store
from dallah.web.backoffice.area import StaffRequest

CSV = "text/csv; charset=utf-8"


class Export(ABC):
    """A file that a page's query string describes.

    It may read only `request.GET` and `request.store`, since a job makes it again from those.
    Making it must be quick, and raises a `Refusal` if the query is wrong.
    """

    title: ClassVar[StrOrPromise]
    needs: ClassVar[Right]
    is_urgent = False  # it is short, and must not wait behind imports and backups
    is_inline = False  # the browser shows it, and does not save it
    name: str
    content_type = CSV
    version = ""  # if it changes, the prepared file is out of date and is not sent

    def __init__(self, request: StaffRequest) -> None:
        self.request = request
        self.done = self.total = 0
        self.on_progress: Callable[[], None] = lambda: None

    @abstractmethod
    def is_small(self) -> bool:
        """True if a request can send it in about a tenth of a second."""

    @abstractmethod
    def start(self) -> Iterator[bytes]:
        """Return the content, and call `advance` as it is read."""

    def count(self) -> int:
        """Return how far `advance` will go. Only the job asks, after `start`."""
        return self.total

    def advance(self, count: int) -> None:
        self.done += count
        self.on_progress()


def dated_name(stem: str, extension: str = "csv") -> str:
    return f"{stem}-{timezone.localdate()}.{extension}"


def kind_of(file: ExportFile) -> type[Export]:
    kind: type[Export] = import_string(file.kind)
    return kind


def export_of(file: ExportFile) -> Export:
    """Make again the export that `file` was asked for as."""
    request = StaffRequest()
    request.GET, request.store = QueryDict(file.query), current_store()
    return kind_of(file)(request)
