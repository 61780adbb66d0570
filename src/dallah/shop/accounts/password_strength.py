"""Validates password strength, for staff and customers alike."""

from django.contrib.auth.password_validation import CommonPasswordValidator, validate_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

_WEAKNESSES = {
    "password_too_short": _("The password is too short. Use 10 characters or more."),
    "password_too_common": _("The password is too common. Choose one that is harder to guess."),
    "password_entirely_numeric": _("The password is all digits. Add some letters."),
}


class NotCommon:
    """Django's validator, which would keep its 2 MB list for good. This reads it each time."""

    def validate(self, password: str, user: object = None) -> None:
        CommonPasswordValidator().validate(password)


def check_strength(password: str) -> None:
    """Raises `ValidationError` with the first weakness."""
    try:
        validate_password(password)
    except ValidationError as refusal:
        first = refusal.error_list[0]
        raise ValidationError(_WEAKNESSES.get(first.code or "", first)) from None
