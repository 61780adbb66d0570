from django.test import override_settings

from dallah.infra.shop_mark import shop_mark


def test_the_marks_in_stored_names_never_change_and_differ_between_shops():
    with override_settings(SECRET_KEY="one key"):
        assert (shop_mark("shared-cache"), shop_mark("search")) == ("6d991155f3d2", "b773fc071afd")
    with override_settings(SECRET_KEY="another"):
        assert shop_mark("search") != "b773fc071afd"
