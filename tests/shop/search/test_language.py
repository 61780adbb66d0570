"""Each kind of query, over one shop that sells a little of everything. Model-written."""

import random

import pytest

from dallah.shop.search.find import search
from tests.support import build
from tests.support.searching import found, stock

pytestmark = pytest.mark.usefixtures("each_engine")

# A product, and the queries that must find it and nothing else.
KINDS = {
    "folding": {
        "إبريق زجاج": ["ابريق", "أبريق", "إِبْرِيق", "ابـــريق", "ابر\u200cيق", "ﺇﺑﺮﻳﻖ", "ابریق"],
        "مِكْنَسَةٌ كهـــربائية": ["مكنسه", "مکنسہ", "كهربائيه", "كهربايية"],
        "حلوى الجيلي": ["حلوي", "حلوی", "الجيلى"],
        "ﻣﻼﺑﺲ ﻗﻄﻨﻴﺔ": ["ملابس قطنية"],
        "عقد لؤلؤ": ["لولو"],
        "Café L'Oréal™": ["cafe", "LOREAL", "l’oreal"],
    },
    "clitics": {
        "بن هرري": ["بن", "البن", "والبن", "بالبن", "وبن"],
        "لبن رائب": ["لبن", "اللبن", "باللبن", "ولبن"],
        "حذاء بني": ["بني", "البني"],
        "كريم لليدين بالعسل وزبدة": ["عسل", "يدين", "يد", "زبدة", "العسل والزبدة"],
        "مطرقة للحم": ["لحم", "لحوم"],
        "بكرة خيط": ["بكرة"],
        "كرة سلة": ["كرة"],
        "دفتر بألوان": ["لون", "الوان", "الألوان"],
    },
    "endings": {
        "ساعة ذكية": ["ساعات", "ساعتين", "ساعتان", "الساعات الذكية", "ذكي"],
        "نظارات شمسية": ["نظارة", "النظاره", "نظارة شمسي"],
        "جوال مستعمل": ["جوالات", "جوالين", "مستعملة"],
        "دليل المعلمين": ["معلم", "المعلمون", "معلمات"],
        "كاميرا مراقبة": ["كاميرات", "كاميره"],
        "شامبو": ["شامبوهات"],
        "لفة قصدير": ["لفات"],
        "وردة حمراء": ["احمر", "ورود حمراء"],
        "مكتب": ["مكاتب"],
        "مكتبة": ["مكتبة"],
        "زيتون": ["زيتون"],
        "Kitchen knife": ["knives", "kitchens"],
        "Batteries in boxes": ["battery", "box"],
    },
    "listed plurals": {
        "فنجان": ["فناجين", "الفناجين", "وبالفناجين"],
        "طقم أباريق": ["إبريق", "أطقم"],
        "قميص رجالي": ["قمصان", "للرجال", "قمصان رجالية"],
        "أحذية أطفال": ["حذاء", "حذاء طفل"],
        "عطر": ["عطور", "عطورات"],
        "كتب الطبخ": ["كتاب", "كتابين"],
        "كرسي": ["كراسي", "كراسى"],
    },
    "plurals by pattern": {
        "مزلاج": ["مزاليج"],
        "صهاريج": ["صهريج"],
        "مكحل": ["مكاحل"],
        "محبرة": ["محابر", "المحابر"],
        "جعبة": ["جعاب"],
        "ناقوس": ["نواقيس"],
        "شريعة": ["شرائع"],
        "أصداف": ["صدف"],
        "لجام": ["ألجمة"],
        "فرو أشهب": ["شهباء"],
    },
    "numbers": {
        "سكر 200جرام": ["200", "٢٠٠ جرام", "۲۰۰غ", "200g", "سكر٢٠٠"],
        "سكر ٢٠٠٠ غرام": ["2000", "2,000 جم"],
        "ماء 1.5 لتر": ["١٫٥", "1,5 ل", "1.50L"],
        "ماء 5 ل": ["5 لتر"],
        "Galaxy S24": ["s24", "S 24", "galaxy ٢٤"],
    },
    "joined and split": {
        "آيس كريم": ["ايسكريم", "الايسكريم"],
        "باوربانك": ["باور بانك"],
        "تمر سكري": ["تمرسكري", "تمر و سكري"],
        "Smartwatch": ["smart watch"],
    },
    "typos": {
        "ثلاجة صغيرة": ["تلاجة", "ثلاحة", "ثلجة", "ثلااجة", "ثالجة", "الثلاحة", "تلاجات"],
        "زيت": ["ذيت"],
        "سمك": ["سمط", "صمك", "السمط"],
        "فستان": ["فصتان", "فساتيم", "والفستام"],
        "بطعم الشوكولاتة": ["شيكولاتة", "شكولاته", "شوكلاطة"],
        "Wireless headphones": ["wirless", "haedphones", "hedphone", "wireles hedfones"],
    },
    "keyboard": {
        "قهوة عربية": ["ri,m", "Ri,m", "RI,M", "hgri,m uvfdm"],
        "لوز 100 g": ["g,."],
        "أرز": ["Hv.", "hv."],
        "دلاء": ["]bx", "]ghx"],
        "مكنسة كهربائية": [";ivfhzdm", ";ivhfzdm"],
        "iPhone cable": ["هحاخىث", "ؤشلامث"],
    },
    "foreign names": {
        "شاشة سامسونج": ["samsung", "سامسونغ", "سمسونق", "samsung screen"],
        "Philips shaver": ["فيليبس", "فيلبس", "ڤيليبس"],
        "عطر جيفنشي": ["givenchy", "جيڤينشي", "غيفنشي"],
        "قلم مونت بلانك": ["montblanc", "mont blanc", "مونتبلانك"],
        "ماكينة ديلونجي": ["de longhi", "De'Longhi", "دي لونجي"],
        "ثلاجة ال جي": ["lg", "ثلاجة LG"],
        "HP 250": ["اتش بي"],
        "لايت بلو": ["light blue"],
    },
    "dialect and English": {
        "حذاء للنساء": ["جزمة حريمي", "كندرة ستاتي", "جوتي", "women shoes"],
        "كولومبيا منزوعة الكافيين": ["بدون كافيين", "decaf"],
        "هاتف ذكي": ["موبايل", "جوالات", "تليفون سمارت", "smartphone"],
        "بن هرري": ["قهوة هرري", "coffee"],
        "طماطم مقشرة": ["بندورة", "قوطة"],
        "خبز أسمر": ["عيش"],
        "لوحة مفاتيح ذكية": ["كي بورد", "smart keyboard"],
        "تكييف": ["مكيف", "air conditioner", "ac"],
        "مثقاب لاسلكي": ["شنيور", "cordless drill"],
    },
    "trades": {
        "قسطل مزيبق": ["ماسورة", "مواسير مجلفنة", "galvanized pipe"],
        "دعامية أمامية يسرى": ["صدام", "اكصدام قدامي شمال", "front left bumper"],
        "مضخة ماء": ["دينمو مويه", "ماطور مياه", "water pump"],
        "مبادئ التسويق": ["marketing", "ماركتنج"],
        "مبراة": ["شاربنر"],
        "فلسفة نيتشه": ["nietzsche", "philosophy"],
    },
    "sizes": {"سجادة 200×300": ["200x300", "٢٠٠ X ٣٠٠"], "لوح 20x30": ["20×30", "20x30"]},
    "prefixes": {
        "شوكولاتة داكنة": ["شوك", "الشوكو", "شوكولاتة دا", "شوكو داكنة"],
        "Keyboard": ["keyb"],
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_query_finds_its_product_alone(shop, kind):
    stock(*KINDS[kind])
    expected = {query: [name] for name, queries in KINDS[kind].items() for query in queries}

    assert {query: found(query) for query in expected} == expected


def test_a_word_does_not_find_its_look_alikes(shop):
    stock("لبن", "بني", "بندق", "حليب 2000 مل", "ماء 1.5", "كباب", "شعار", "بطاقة", "زيتون")
    queries = ["بن", "البن", "200", "20", "5", "15", "كتاب", "طاقة", "زيوت", "حليب بندق", "ل ب"]

    assert {query: found(query) for query in queries} == {query: [] for query in queries}


def test_a_real_word_is_not_taken_for_a_rare_name(shop):
    stock("عطر تلاجو", "عطر فستيان", "عطر فرنسي", "Dell")
    queries = ["ثلاجة", "فستان", "فرن", "دلة"]

    assert {query: found(query) for query in queries} == {query: [] for query in queries}


def test_a_word_has_a_trades_meaning_in_that_trade_only(shop):
    stock("سكر 1 انش")
    assert found("محبس") == []

    stock("كوع", "حنفية", "مغسلة")
    assert found("محبس") == found("valve") == ["سكر 1 انش"]


def test_an_author_in_the_description_is_found_in_latin_letters(shop):
    authors = {"al tantawi": "علي الطنطاوي", "al ghazali": "محمد الغزالي", "emara": "محمد عمارة"}
    for number, author in enumerate(authors.values()):
        build.product(f"ذكريات {number}", description=f"<p>{author}</p>")

    assert list(map(found, authors)) == [["ذكريات 0"], ["ذكريات 1"], ["ذكريات 2"]]


def test_three_letters_are_forgiven_only_the_next_key_to_an_everyday_word(shop):
    stock("سمك", "خمك")

    assert [found(query) for query in ("سمط", "سمد", "خمط")] == [["سمك"], [], []]


def test_nonsense_finds_nothing(shop):
    stock(*{name: None for kind in KINDS.values() for name in kind})
    pick = random.Random(1)
    alphabets = ["ابتثجحخدذرزسشصضطظعغفقكلمنهوي", "abcdefghijklmnopqrstuvwxyz"]
    words = ["".join(pick.choices(a, k=pick.randint(4, 9))) for a in alphabets for _ in range(60)]

    assert [word for word in [*words, "asdfgh", "ضصثقف"] if found(word)] == []


@pytest.mark.parametrize(
    ("query", "corrected"),
    [("ri,m", "قهوة"), ("قهوة عربيت", "قهوة عربية"), ("هيلل", "هيل"), ("قهوه", ""), ("عرب", "")],
)
def test_a_correction_is_told(shop, query, corrected):
    stock("قهوة عربية بالهيل")

    result = search(query)

    assert (len(result.ids), result.corrected) == (1, corrected)
