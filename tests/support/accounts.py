"""A shopper's steps through the account's forms."""

from dallah.shop.customers.models import AccountLink
from tests.support import build


def ask_for_link(visitor, email, page="register"):
    visitor.post(f"/en/account/{page}", data={"email": email})
    return AccountLink.objects.filter(email=email).latest("expires_at").path


def register(visitor, email="buyer@example.com", name="سارة"):
    link = ask_for_link(visitor, email)
    assert visitor.post(link, data={"name": name, "password": build.PASSWORD}).status_code == 303
    return visitor


def sign_in(visitor, email="buyer@example.com", password=build.PASSWORD, query=""):
    return visitor.post(f"/en/account/sign-in{query}", data={"email": email, "password": password})
