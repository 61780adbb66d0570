"""The product page."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dallah.shop.catalog.browse import ProductDetail, detail_from_rows
from dallah.shop.catalog.chosen_addons import AddonRequest
from dallah.shop.catalog.descriptions import plain_text
from dallah.shop.catalog.models import Category, Option, OptionValue, Product
from dallah.shop.catalog.queries import ProductRows, load_product_rows
from dallah.shop.catalog.slugs import moved_to
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.catalog.surrogate_keys import ASSORTMENT
from dallah.shop.feeds.variant_facts import with_vat
from dallah.shop.follow_up import stock_alerts
from dallah.shop.money import money_writer
from dallah.shop.paths import product_path
from dallah.shop.reviews.moderation import published_reviews
from dallah.shop.store.models import Store
from dallah.shop.text import in_english, localized, spelling_key
from dallah.web.addon_fields import addon_fields
from dallah.web.listing_cache import newest_product_ids, summaries_of
from dallah.web.storefront.forms import whole_number
from dallah.web.storefront.offer_notes import notes_for_product
from dallah.web.storefront.page_renderer import PageRenderer, permanent_redirect
from dallah.web.storefront.structured_data import product_data, review_data

RELATED = 4
RELATED_CANDIDATES = 24  # the newest products, among which those in stock are chosen
NEWEST_REVIEWS = 6
LONGEST_BLURB = 160


@dataclass(frozen=True)
class RefusedAddition:
    """A rejected add-to-cart, which the product page redisplays with the reason."""

    message: str
    status: int
    choices: list[str]
    quantity: str
    addons: list[AddonRequest]
    addon: str  # the name of the one that was refused, if any


@require_safe
def product_page(request: HttpRequest, slug: str) -> HttpResponse:
    product_rows = load_product_rows("slug", slug)
    if product_rows and product_rows.product.is_published:
        return _render(PageRenderer(request), product_rows, None)
    if (product := moved_to(Product, slug)) and product.is_published:
        return permanent_redirect(request, product.path)
    raise Http404


def render_product(
    renderer: PageRenderer, product: Product, refused: RefusedAddition | None = None
) -> HttpResponse:
    if product_rows := load_product_rows("id", product.pk):
        return _render(renderer, product_rows, refused)
    raise Http404


def _render(
    renderer: PageRenderer, product_rows: ProductRows, refused: RefusedAddition | None
) -> HttpResponse:
    product, detail = product_rows.product, detail_from_rows(product_rows)
    trail = max(map(renderer.tree.trail, product_rows.category_ids), key=len, default=[])
    neighbours = _neighbours(renderer, product, trail)
    offer_notes, offer_keys = notes_for_product(renderer, detail)

    wanted = whole_number(renderer.request.GET.get("variant"))
    variant, offer = next(
        (
            (variant, offer)
            for variant, offer in detail.offers
            if variant.pk == wanted or (refused and variant.choices == refused.choices)
        ),
        detail.lead,
    )
    description = localized(product.description, product.description_en)
    blurb = plain_text(description) or localized(product.summary, product.summary_en)
    seo_title = _for_engines(product.seo_title, product.seo_title_en, product.name_en)
    attributes = _attribute_rows(product)
    rating = product_rows.rating
    reviews = list(published_reviews(product.pk)[:NEWEST_REVIEWS]) if rating else []
    response = renderer.render(
        "product.html",
        status=refused.status if refused else 200,
        here=product_path(product.slug, "ar"),
        showing=detail,
        product=product,
        variant=variant,
        offer=offer,
        price_with_vat=with_vat(offer.price, variant, renderer.store),
        is_variant_chosen=bool(refused) or variant.pk == wanted,
        refused=refused,
        addon_fields=addon_fields(product.addons, refused.addons if refused else ()),
        addon_prices=_for_addons_script(detail, renderer.store.currency) if product.addons else {},
        prices_differ=len({its.price for _variant, its in detail.offers}) > 1,
        is_shipped=any(each.requires_shipping for each, _offer in detail.offers),
        trail=trail,
        description=description,
        title=seo_title or product.label,
        blurb=_meta_description(product, blurb),
        attributes=attributes,
        tags=[(_label(tag), urlencode({"tag": spelling_key(tag["name"])})) for tag in product.tags],
        variants=_for_script(detail, renderer.store) if product.options else [],
        data=product_data(detail, trail, blurb, attributes, renderer.store, renderer.origin)
        | review_data(rating, reviews),
        rating=rating,
        reviews=reviews,
        sold_out=[each for each, _offer in detail.offers if each.quantity == 0],
        alert_wording=stock_alerts.WORDING,
        related=[each for each in neighbours if not each.sold_out][:RELATED],
        offer_notes=offer_notes,
    )
    keys = [ASSORTMENT, *offer_keys]
    return response if refused else renderer.public(response, [detail, *neighbours], keys)


def _for_engines(main: str, english: str, usual_english: str) -> str:
    """Choose an SEO text. On an English page, the usual English text beats an Arabic SEO text."""
    return (english or ("" if usual_english else main)) if in_english() else main


def _meta_description(product: Product, blurb: str) -> str:
    usual_english = product.description_en or product.summary_en
    if own := _for_engines(product.seo_description, product.seo_description_en, usual_english):
        return own
    return blurb if len(blurb) <= LONGEST_BLURB else f"{blurb[: LONGEST_BLURB - 1]}…"


def _attribute_rows(product: Product) -> list[tuple[str, str]]:
    return [
        (_label(each), _(", ").join(map(_label, each["values"]))) for each in product.attributes
    ]


def _label(named: Option | OptionValue) -> str:
    return localized(named["name"], named["name_en"])


def _neighbours(
    renderer: PageRenderer, product: Product, trail: list[Category]
) -> list[ProductSummary]:
    """Return the candidates for related products. The page depends on the sold-out ones too."""
    # The wider family, so that a product alone in its category still has neighbours.
    request, family = renderer.request, renderer.tree.family_ids(trail[-2:][0]) if trail else ()
    newest = newest_product_ids(request, family, RELATED_CANDIDATES, in_stock=False)
    ids = [pk for pk in newest if pk != product.pk]
    first = summaries_of(request, ids[:RELATED])
    return summaries_of(request, ids) if any(each.sold_out for each in first) else first


def _for_script(detail: ProductDetail, store: Store) -> list[dict[str, object]]:
    money, stocks = money_writer(store.currency), [each.availability for each, _ in detail.offers]
    labels = {stock: str(stock.label) for stock in set(stocks)}
    return [
        {
            "id": variant.pk,
            "choices": variant.choices,
            "sku": variant.sku,
            "price": money(offer.price),
            "was": money(offer.was) if offer.was else "",
            "stock": stock.value,
            "stockText": labels[stock],
            "picture": variant.picture_id,
            "taxable": variant.is_taxable,
            "withVat": money(with_vat(offer.price, variant, store)),
        }
        for (variant, offer), stock in zip(detail.offers, stocks, strict=True)
    ]


def _for_addons_script(detail: ProductDetail, currency: str) -> dict[str, object]:
    """Return the prices in minor units, and an amount of zero from which to copy the format."""
    offers = [{"sku": each.sku, "price": its.price, "was": its.was} for each, its in detail.offers]
    return {"zero": money_writer(currency)(0), "offers": offers}
