import random

from dallah.shop.search.analyser import catalog_words, code_term, words_of

PIECES = [
    *("قهوة", "بُن", "عـربي", "ب" * 41, "mug", "Men's", "ß", "İ", "ﷺ", "ﻻ", "™", "\ufe70", "´"),
    *("1", "٢", "000", ".", ",", "٫", "\u0654", "\u0301", "\u200b", "\xa0", "\n", " ", " ", " "),
]


def test_a_catalog_text_has_the_words_that_a_query_would():
    chance = random.Random(3)
    for _ in range(3000):
        text = "".join(chance.choices(PIECES, k=chance.randint(0, 9)))

        assert catalog_words(text) == words_of(text), text


def test_plain_ascii_is_read_as_its_wide_form_is():
    plain = "".join(map(chr, range(0x21, 0x7F)))
    wide = "".join(chr(ord(each) + 0xFEE0) for each in plain)

    assert (words_of(plain), code_term(plain)) == (words_of(wide), code_term(wide))
