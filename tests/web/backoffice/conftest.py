import pytest


@pytest.fixture
def signed_in(new_visitor):
    """Makes a client of a shop that is set up, signed in with a role and reading English."""
    # pytest may read this file before Django has started, so the models are imported late.
    from dallah.shop.setup import set_up_shop
    from tests.support import build
    from tests.web.backoffice.browsing import sign_in

    set_up_shop(name="محمصة", country_code="SA", currency="SAR")

    def client(role):
        made = new_visitor()
        made.get("/admin/language/?to=en")
        assert sign_in(made, build.staff(role).email).status_code == 302
        return made

    return client


@pytest.fixture
def owner(signed_in):
    return signed_in("owner")
