import pytest

from dallah.capacity.redact import printable, redact


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("postgres://app:s3cret@db/shop", "postgres://app:***@db/shop"),
        ("redis://:s3@cr/et@cache:6379", "redis://:***@cache:6379"),
        ("host=db password='s3 cret' user=a", "host=db password=*** user=a"),
        ("PGPASSWORD=s3cret psql", "PGPASSWORD=*** psql"),
        ("mysql -ps3cret --api-key s3cret", "mysql -p*** --api-key ***"),
        ("http://db:5432/shop is fine", "http://db:5432/shop is fine"),
    ],
)
def test_passwords_of_known_shapes_are_hidden(text, safe):
    assert redact(text) == safe


def test_a_known_password_is_hidden_in_pieces_and_decoded():
    url = "postgres://app:top%20most@tail@db/shop"

    assert redact('no host "tail"; tried top most', url) == 'no host "***"; tried *** ***'


def test_nothing_that_a_terminal_obeys_is_left():
    assert printable("دلّة\n\x1b[2J\u202e\udcff") == r"دلّة\n\x1b[2J\u202e\udcff"
