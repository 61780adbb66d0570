"""Validates and resizes pictures in a child process with limited memory and time."""

from functools import partial
from typing import cast

from django.utils.translation import gettext as _

from dallah.infra.processes.capped import HEADER, WHOLE_FILE, Cap, OverCap, run_capped, scratch_file
from dallah.shop.pictures.imaging_calls import MAX_PIXELS, BadPicture, Encoded, call_imaging
from dallah.shop.pictures.models import Picture
from dallah.shop.refusal import BadInput

MAX_BYTES = 15 * 1024 * 1024


class PictureRefused(BadInput):
    def __init__(self, problem: str) -> None:
        super().__init__(explain_problem(problem))
        self.problem = problem


def check_picture(content: bytes) -> None:
    """Refuse what the header rules out. A header that is costly to read is left to the job."""
    if len(content) > MAX_BYTES:
        raise BadInput(
            _("The picture is larger than %(most)s MB. Save a smaller copy and try again.")
            % {"most": MAX_BYTES // 2**20}
        )
    try:
        _decode("read_dimensions", content, HEADER)
    except PictureRefused as refusal:
        if refusal.problem != Picture.Problem.OVER_CAP:
            raise


def resize(content: bytes) -> list[Encoded]:
    """Raises `PictureRefused`, whose `__cause__` is the `OverCap` if there was one."""
    return cast(list[Encoded], _decode("make_sizes", content, WHOLE_FILE))


def explain_problem(problem: str) -> str:
    """Return the cause and the fix of a `Picture.Problem`, in the active language."""
    sentences: dict[str, str] = {
        Picture.Problem.UNREADABLE: _(
            "The file is damaged or is not a picture. Save it as JPEG, PNG or WebP."
        ),
        Picture.Problem.TOO_MANY_PIXELS: _(
            "The picture has more than %(most)s megapixels. Save a smaller copy and try again."
        )
        % {"most": MAX_PIXELS // 10**6},
        Picture.Problem.OVER_CAP: _(
            "The picture is too large for the server to open, or is damaged. "
            "Save a smaller copy as JPEG, and upload that."
        ),
        Picture.Problem.NOT_DOWNLOADED: _(
            "The picture could not be downloaded from its address. Upload it from your device."
        ),
        Picture.Problem.DELETED: _("The picture's files have been deleted. Upload it again."),
    }
    return sentences[problem]


def _decode(function: str, content: bytes, cap: Cap) -> object:
    with scratch_file() as file:
        file.write(content)
        try:
            return run_capped(partial(call_imaging, function, file), cap=cap)
        except BadPicture as bad:
            raise PictureRefused(bad.args[0]) from None
        except OverCap as error:
            raise PictureRefused(Picture.Problem.OVER_CAP) from error
