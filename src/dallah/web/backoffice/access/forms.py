from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.models import User
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import EmailField, column_field

_USERNAME = forms.EmailInput({"dir": "ltr", "autocomplete": "username"})
_WEAKNESSES = {
    "password_too_short": _("The password is too short. Use 10 characters or more."),
    "password_too_common": _("The password is too common. Choose one that is harder to guess."),
    "password_entirely_numeric": _("The password is all digits. Add some letters."),
}


class PasswordField(forms.CharField):
    def __init__(self, autocomplete: str = "current-password", **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": autocomplete, "dir": "ltr"})
        super().__init__(strip=False, max_length=1000, widget=widget, **options)


class SignInForm(Form):
    email = EmailField(label=_("Email"), widget=_USERNAME)
    password = PasswordField(label=_("Password"))


class NewPasswordForm(Form):
    password = PasswordField(
        "new-password", label=_("New password"), help_text=_("At least 10 characters.")
    )
    password_again = PasswordField("new-password", label=_("The password again"))

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        try:
            validate_password(password)
        except ValidationError as refusal:
            first = refusal.error_list[0]
            raise ValidationError(_WEAKNESSES.get(first.code or "", first)) from None
        return password

    def clean_password_again(self) -> str:
        again: str = self.cleaned_data["password_again"]
        if again != self.cleaned_data.get("password", again):
            raise ValidationError(_("The two passwords differ. Type them again."))
        return again


class FirstOwnerForm(NewPasswordForm):
    name = column_field(User, "name", required=True)
    email = EmailField(label=_("Email"), widget=_USERNAME, help_text=_("You will sign in with it."))

    field_order = ["name", "email"]


class ChangePasswordForm(NewPasswordForm):
    old_password = PasswordField(label=_("Current password"))

    field_order = ["old_password"]
