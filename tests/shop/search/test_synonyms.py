import pytest

from dallah.shop.refusal import BadInput
from dallah.shop.search.models import Synonyms
from dallah.shop.search.synonyms import save_synonyms
from tests.support.searching import found, stock


def test_synonyms_work_both_ways_and_rank_below_the_word(shop):
    stock("جوال سامسونج", "الهواتف المحمولة من نوكيا", "هاتف أرضي", "Mobile")
    save_synonyms(Synonyms(), "جوال، هاتف محمول\nmobile")

    assert found("الجوالات") == ["جوال سامسونج", "Mobile", "الهواتف المحمولة من نوكيا"]
    assert found("الهاتف المحمول سامسونج") == found("هواتف محمولة سامسونج") == ["جوال سامسونج"]
    assert found("جوال نوكيا") == ["الهواتف المحمولة من نوكيا"]
    assert found("هاتف") == ["هاتف أرضي", "الهواتف المحمولة من نوكيا"]


@pytest.mark.parametrize(
    "text", ["جوال", "جوال، الجوال", "؟، !", "a, b c d e f", ",".join(map(str, range(13)))]
)
def test_a_group_that_cannot_work_is_refused(shop, text):
    with pytest.raises(BadInput):
        save_synonyms(Synonyms(), text)

    assert not Synonyms.objects.exists()
