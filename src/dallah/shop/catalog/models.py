"""Categories, brands, products, variants, sales and the stock ledger."""

from typing import TypedDict

from django.db import models
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from dallah.shop.paths import brand_path, category_path, product_path
from dallah.shop.pictures.models import Picture
from dallah.shop.store.vat_reasons import VatReason
from dallah.shop.text import in_language, localized

LOW_STOCK = 5
MAX_STOCK = 1_000_000_000


class OptionValue(TypedDict):
    name: str
    name_en: str


class Option(TypedDict):
    name: str
    name_en: str
    values: list[OptionValue]


class SaleTerms(TypedDict):
    rate: int
    starts: str | None  # ISO 8601
    ends: str | None


class Availability(models.TextChoices):
    IN = "in", _("In stock")
    LOW = "low", _("Only a few left")
    OUT = "out", _("Sold out")

    @classmethod
    def of(cls, quantity: int | None) -> "Availability":
        if quantity is None or quantity > LOW_STOCK:
            return cls.IN
        return cls.LOW if quantity else cls.OUT


class Category(models.Model):
    parent = models.ForeignKey(
        "self",
        verbose_name=_("Parent category"),
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
    )
    slug = models.CharField(_("Name in the address"), max_length=120, unique=True, blank=True)
    name = models.CharField(_("Name"), max_length=100)
    name_en = models.CharField(_("Name in English"), max_length=100, blank=True)
    description = models.CharField(_("Description"), max_length=400, blank=True)
    description_en = models.CharField(_("Description in English"), max_length=400, blank=True)
    picture = models.ForeignKey(
        Picture, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    position = models.PositiveIntegerField(_("Position"), default=0)

    class Meta:
        verbose_name = _("category")
        verbose_name_plural = _("categories")

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def path(self) -> str:
        return category_path(self.slug)


class Brand(models.Model):
    """Change it through `brands`. A product edit that names a new brand adds it."""

    slug = models.CharField(_("Name in the address"), max_length=120, unique=True, blank=True)
    name = models.CharField(_("Name"), max_length=100)
    name_en = models.CharField(_("Name in English"), max_length=100, blank=True)
    # The `spelling_key` of each name, by which another spelling finds the same brand.
    key = models.TextField(unique=True, editable=False)
    key_en = models.TextField(db_index=True, editable=False)
    description = models.CharField(_("Description"), max_length=400, blank=True)
    description_en = models.CharField(_("Description in English"), max_length=400, blank=True)
    logo = models.ForeignKey(
        Picture, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )

    class Meta:
        verbose_name = _("brand")
        verbose_name_plural = _("brands")

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def path(self) -> str:
        return brand_path(self.slug)


class Product(models.Model):
    class Status(models.TextChoices):
        PUBLISHED = "published", _("Published")
        DRAFT = "draft", _("Draft")

    slug = models.CharField(_("Name in the address"), max_length=120, unique=True, blank=True)
    # How an imported file names this product, such as Shopify's handle. It outlives the slug.
    import_key = models.CharField(max_length=300, blank=True, db_index=True, editable=False)
    status = models.CharField(_("Status"), max_length=10, choices=Status, default=Status.PUBLISHED)
    featured = models.BooleanField(_("Show on the home page"), default=False)
    name = models.CharField(_("Name"), max_length=255)
    name_en = models.CharField(_("Name in English"), max_length=255, blank=True)
    summary = models.CharField(_("Short description"), max_length=200, blank=True)
    summary_en = models.CharField(_("Short description in English"), max_length=200, blank=True)
    description = models.TextField(_("Description"), blank=True)  # cleaned HTML
    description_en = models.TextField(_("Description in English"), blank=True)
    seo_title = models.CharField(
        _("Title in search engines"), max_length=255, blank=True, default="", db_default=""
    )
    seo_title_en = models.CharField(
        _("Title in search engines, in English"),
        max_length=255,
        blank=True,
        default="",
        db_default="",
    )
    seo_description = models.CharField(
        _("Description in search engines"), max_length=500, blank=True, default="", db_default=""
    )
    seo_description_en = models.CharField(
        _("Description in search engines, in English"),
        max_length=500,
        blank=True,
        default="",
        db_default="",
    )
    brand = models.ForeignKey(
        Brand,
        verbose_name=_("Brand"),
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="products",
    )
    tags = models.JSONField(default=list, db_default=[])  # list[OptionValue]
    # Facts that hold for every variant, such as the origin. They have the shape of options.
    attributes = models.JSONField(default=list, db_default=[])  # list[Option]
    taxable = models.BooleanField(_("VAT applies to this product"), default=True)
    # Empty while it is taxable. Change the two through `vat.set_vat`.
    vat_reason = models.CharField(
        _("Reason for no VAT"),
        max_length=20,
        choices=VatReason,
        blank=True,
        default="",
        db_default="",
    )
    options = models.JSONField(default=list)  # list[Option]
    addons = models.JSONField(default=list, db_default=[])  # list[addons.Addon]
    shared_stock = models.BooleanField(_("All variants share one stock"), default=False)
    categories = models.ManyToManyField(
        Category, verbose_name=_("Categories"), blank=True, related_name="products"
    )
    # A copy of each unfinished `Sale` that covers it, so that pricing needs no query.
    sale_terms = models.JSONField(default=list, editable=False)  # list[SaleTerms]
    # The lowest `Variant.sort_price`, and how far the highest lies above it. They are for sorting
    # and filtering only: pages ask `offer_for` what to show.
    sort_price = models.BigIntegerField(default=0, editable=False)
    price_spread = models.BigIntegerField(default=0, db_default=0, editable=False)
    # When a sale next starts or ends, and so `sort_price` needs working out again.
    reprice_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("product")
        verbose_name_plural = _("products")
        indexes = [
            # Covering indexes for listings, which avoid reading the much larger rows.
            models.Index(
                name="product_by_price", fields=["status", "sort_price", "id", "price_spread"]
            ),
            models.Index(
                name="product_picks",
                fields=["status", "featured", "id", "sort_price", "price_spread"],
            ),
            models.Index(
                name="product_by_id",
                fields=["status", "id", "featured", "sort_price", "price_spread"],
            ),
            models.Index(
                name="product_price_ranges",
                fields=["sort_price", "price_spread"],
                condition=models.Q(price_spread__gt=0),
            ),
            models.Index(name="product_untaxed", fields=["id"], condition=models.Q(taxable=False)),
            models.Index(
                name="product_reprice",
                fields=["reprice_at"],
                condition=models.Q(reprice_at__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def path(self) -> str:
        return product_path(self.slug)

    @property
    def is_published(self) -> bool:
        return self.status == self.Status.PUBLISHED


Membership = Product.categories.through


class Sale(models.Model):
    """A percentage off some products and whole categories. Change it through `sales`."""

    name = models.CharField(_("Name"), max_length=100)
    rate = models.PositiveSmallIntegerField()  # hundredths of a percent
    starts = models.DateTimeField(null=True, blank=True)
    ends = models.DateTimeField(null=True, blank=True)
    categories = models.ManyToManyField(Category, related_name="+")
    products = models.ManyToManyField(Product, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def terms(self) -> SaleTerms:
        starts, ends = (each.isoformat() if each else None for each in (self.starts, self.ends))
        return {"rate": self.rate, "starts": starts, "ends": ends}


class StockItem(models.Model):
    """The stock of one variant, or shared by all of a product's. Change it through `stock`.

    It is never deleted, so that its ledger outlives the product.
    """

    product_id = models.BigIntegerField(db_index=True)
    quantity = models.PositiveIntegerField(default=0)


# Lines of the ledger that no order caused. A query uses their index only with this very condition.
RECOUNT = models.Q(reason="adjustment") | models.Q(reason="import")


class StockMove(models.Model):
    """A line of the stock ledger. An item's lines add up to its quantity."""

    class Reason(models.TextChoices):
        ORDER = "order", _("Sold")
        RETURN = "return", _("Back from an order")
        ADJUSTMENT = "adjustment", _("Changed by staff")
        IMPORT = "import", _("Imported")

    item = models.ForeignKey(StockItem, on_delete=models.PROTECT, related_name="moves")
    delta = models.IntegerField()
    reason = models.CharField(max_length=20, choices=Reason)
    order_id = models.UUIDField(null=True, db_index=True)
    actor = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(name="stock_recounts", fields=["item", "reason"], condition=RECOUNT)
        ]


# Variants whose price is struck through. A query uses their index only with this very condition.
REDUCED = models.Q(sort_price__lt=models.F("price")) | models.Q(compare_at__gt=models.F("price"))


class Variant(models.Model):
    """The thing that is bought, with a SKU and a price. A product without options has one."""

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="variants")
    sku = models.CharField(_("SKU"), max_length=100, unique=True, blank=True)
    barcode = models.CharField(_("Barcode"), max_length=64, blank=True)
    choices = models.JSONField(default=list)  # the `name` of one value of each option
    price = models.PositiveBigIntegerField(_("Price"))
    compare_at = models.PositiveBigIntegerField(_("Price before"), null=True, blank=True)
    # What one unit costs the shop. Only staff may see it.
    cost = models.PositiveBigIntegerField(_("Cost"), null=True, blank=True)
    sale_price = models.PositiveBigIntegerField(_("Sale price"), null=True, blank=True)
    sale_starts = models.DateTimeField(_("Sale starts"), null=True, blank=True)
    sale_ends = models.DateTimeField(_("Sale ends"), null=True, blank=True)
    grams = models.PositiveIntegerField(_("Weight in grams"), default=0)
    requires_shipping = models.BooleanField(_("Needs shipping"), default=True, db_default=True)
    # `None` follows the product's own flag.
    taxable = models.BooleanField(_("VAT applies to this variant"), null=True, blank=True)
    vat_reason = models.CharField(
        _("Reason for no VAT"),
        max_length=20,
        choices=VatReason,
        blank=True,
        default="",
        db_default="",
    )
    stock = models.ForeignKey(StockItem, null=True, on_delete=models.PROTECT, related_name="+")
    picture = models.ForeignKey(
        Picture, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    position = models.PositiveIntegerField(default=0)
    # The price now, for filters. It is null while the variant is sold out and another is not.
    sort_price = models.BigIntegerField(null=True, editable=False)

    class Meta:
        indexes = [
            models.Index(name="variant_reduced", fields=["product"], condition=REDUCED),
            models.Index(
                name="variant_untaxed", fields=["product"], condition=models.Q(taxable=False)
            ),
        ]

    def __str__(self) -> str:
        return self.sku

    @property
    def quantity(self) -> int | None:
        """Units in stock, or `None` if they are not counted."""
        item = self.stock if self.stock_id else None
        return item.quantity if item else None

    @property
    def is_taxable(self) -> bool:
        return self.product.taxable if self.taxable is None else self.taxable

    @property
    def effective_vat_reason(self) -> str:
        """Why it bears no VAT: its own reason, or else its product's. Empty if it is taxable."""
        return "" if self.is_taxable else self.vat_reason or self.product.vat_reason

    @property
    def availability(self) -> Availability:
        return Availability.of(self.quantity)

    @property
    def label(self) -> str:
        """The chosen values in the active language; empty for a product without options."""
        return self.label_in(get_language())

    @property
    def full_label(self) -> str:
        return self.full_label_in(get_language())

    def label_in(self, language: str | None) -> str:
        names = (
            in_language(language, value["name"], value["name_en"])
            for option, choice in zip(self.product.options, self.choices, strict=False)
            for value in option["values"]
            if value["name"] == choice
        )
        return " · ".join(names)

    def full_label_in(self, language: str | None) -> str:
        name = in_language(language, self.product.name, self.product.name_en)
        return f"{name} ({self.label_in(language)})" if self.choices else name


class ProductPicture(models.Model):
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="gallery")
    picture = models.ForeignKey(Picture, on_delete=models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    alt = models.CharField(max_length=255, blank=True)


class Rating(models.Model):
    """The sums of a product's published reviews. There is no row unless pages are to show one."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    reviews = models.PositiveIntegerField()
    stars = models.PositiveIntegerField()


class FilterValue(models.Model):
    """The names of a tag, or of a value of an option or attribute. See `filter_values`."""

    id = models.BigIntegerField(primary_key=True)  # a hash of `filter_key` and `key`
    filter_key = models.TextField(db_index=True)
    key = models.TextField()
    filter_name = models.TextField()
    filter_name_en = models.TextField()
    name = models.TextField()
    name_en = models.TextField()


class FilterEntry(models.Model):
    """Says that a product has a value to filter by. `listing_data` derives it from the product."""

    pk = models.CompositePrimaryKey("product_id", "value_id", "variant_id")
    product_id = models.BigIntegerField()
    value_id = models.BigIntegerField()  # a `FilterValue`'s id, or a brand's id negated
    variant_id = models.BigIntegerField()  # 0 if the value holds for the whole product

    class Meta:
        indexes = [models.Index(name="filter_entry_by_value", fields=["value_id", "product_id"])]


class OldSlug(models.Model):
    """A previous slug of a product, category or brand, which redirects to the current one."""

    kind = models.CharField(max_length=10)  # the model's name
    slug = models.CharField(max_length=120)
    target_id = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="old_slug_once", fields=["kind", "slug"])]
