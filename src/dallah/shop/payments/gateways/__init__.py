"""The card gateways, behind the interface in `base`. Buyers type their cards on their pages."""

from dallah.shop.payments.gateways.base import Gateway
from dallah.shop.payments.gateways.moyasar import Moyasar
from dallah.shop.payments.gateways.stripe_checkout import Stripe

GATEWAYS: dict[str, type[Gateway]] = {each.code: each for each in (Moyasar, Stripe)}
