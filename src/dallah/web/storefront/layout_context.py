"""Loads and caches what every page's layout needs: the settings, the menu and the footer."""

from copy import copy

from django.db.models import prefetch_related_objects
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import get_language
from markupsafe import Markup

from dallah.infra.pagecache.fragment_cache import get_or_set
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Brand
from dallah.shop.checkout.queries import CheckoutConfig
from dallah.shop.design.links import Link
from dallah.shop.design.marks import payment_marks, social_accounts
from dallah.shop.design.publishing import load_design
from dallah.shop.pages.models import ContentPage
from dallah.shop.payments.methods import payment_methods
from dallah.shop.pictures.models import picture_key
from dallah.shop.pixels.models import pixel_ids
from dallah.shop.pixels.vendors import VENDORS
from dallah.shop.pricing.coverage import running
from dallah.shop.pricing.queries import active_rates, unfinished_promotions
from dallah.shop.pricing.shipping import describe_coverage, sure_rate
from dallah.shop.store.models import Store, current_store
from dallah.web.rendering.look_stylesheets import fonts_of, stylesheets_of
from dallah.web.storefront.navigation import CATEGORIES_IN_THE_MENU, Navigation, category_choices


class LayoutContext:
    """The layout's data in one language. It is shared between threads, so never modify it."""

    def __init__(self, *, live: bool = True) -> None:
        self.store = store = current_store()
        prefetch_related_objects([store], "logo", "pixels")
        self.tree = Tree()
        self._take_look(store)
        self._take_offers()
        self.design = load_design(live=live)
        self.navigation = navigation = Navigation(self.design, self.tree)
        # The main categories, for a theme's own header and footer.
        categories = self.tree.children()[:CATEGORIES_IN_THE_MENU]
        self.menu = [Link(each.path, each.label) for each in categories]
        self.category_choices = category_choices(self.tree)
        # The delivery that pages can promise before they know the shopper's city.
        rate = sure_rate(rates := active_rates(), store.country_code)
        context: dict[str, object] = {"store": store, "menu": self.menu, "rate": rate}
        self.promises = _piece("promises.html", context)
        pages = ContentPage.objects.filter(is_published=True).defer("body", "body_en")
        self.page_links = links = list(pages.order_by("position", "pk"))
        ids = pixel_ids(store)
        self.tracking_question = _tracking_question(ids, links) if ids else ""
        methods = payment_methods(store)
        self.checkout_config = CheckoutConfig(store, rates, methods)  # to show, never to order by
        self.instalment_plans = [each.plan for each in methods if each.plan and each.plan.payments]
        own = {"page_links": links, "has_brands": Brand.objects.exists()}
        own |= {
            "has_offers": bool(self.promotions),
            "has_pixels": bool(ids),
            "links": navigation.footer_links,
            "coverage": describe_coverage(rates),
            "social_accounts": social_accounts(navigation.footer.social_links),
            "payment_marks": payment_marks(methods, navigation.footer.card_marks),
        }
        self.footer = _piece("footer.html", context | own)

    def with_look_of(self, store: Store) -> "LayoutContext":
        """Return a copy in the look of unsaved settings, for a preview."""
        other = copy(self)
        other.store = store
        other._take_look(store)
        return other

    def _take_offers(self) -> None:
        now = timezone.now()
        unfinished = unfinished_promotions(self.store, now)
        self.promotions = running(unfinished, now)
        moments = (moment for each in unfinished for moment in (each.starts, each.ends))
        self.next_offer_change = min((m for m in moments if m and m > now), default=None)

    def _take_look(self, store: Store) -> None:
        self.stylesheets, self.fonts = stylesheets_of(store), fonts_of(store)
        self.logo = store.logo if store.logo and store.logo.ready else None


def get_layout_context(request: HttpRequest) -> LayoutContext:
    def load() -> tuple[LayoutContext, list[str]]:
        made = LayoutContext()
        pictures = (each.picture for each in made.tree.by_id.values())
        waiting = [each.pk for each in pictures if each and not each.ready]
        own = [made.store.logo_id, made.store.banner_id]
        own += [pk for _section, items in made.design for item in items for pk in item.picture_ids]
        keys = [picture_key(pk) for pk in (*own, *waiting) if pk]
        return made, [EVERY_PAGE, *keys, *made.navigation.page_keys]

    name = ("layout", get_language())
    around = get_or_set(request.META, name, load)
    while around.next_offer_change and around.next_offer_change <= timezone.now():
        around = get_or_set(request.META, (name, around.next_offer_change), load)
    return around


def _tracking_question(ids: dict[str, str], pages: list[ContentPage]) -> Markup:
    companies = dict.fromkeys(str(each.company) for key, each in VENDORS.items() if key in ids)
    privacy = next((page for page in pages if page.slug == "privacy"), None)
    return _piece("tracking_question.html", {"companies": list(companies), "privacy": privacy})


def _piece(template: str, context: dict[str, object]) -> Markup:
    html = render_to_string(f"storefront/{template}", context, using="jinja2")
    return Markup(html)  # noqa: S704 (a template's output)
