from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Role
from dallah.shop.text import one_line


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=one_line(username or "").lower())


class User(AbstractBaseUser):
    email = models.EmailField(_("Email"), unique=True)  # kept in lower case
    name = models.CharField(_("Name"), max_length=100, blank=True)
    role = models.CharField(_("Role"), max_length=20, choices=Role, blank=True)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"

    @property
    def is_staff(self) -> bool:
        return bool(self.role)


class ApiToken(models.Model):
    name = models.CharField(max_length=100, unique=True)
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20, choices=Role)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"token:{self.name}"
