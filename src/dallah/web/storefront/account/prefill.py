"""Filling in the checkout from an account."""

from dallah.shop.customers.addresses import ADDRESS_FIELDS
from dallah.shop.customers.models import Address, Customer
from dallah.shop.geography.countries import countries


def checkout_details(
    customer: Customer, address: Address | None, other_city: str
) -> dict[str, str]:
    details = {"name": customer.name, "email": customer.email}
    if address:
        details |= {name: getattr(address, name) for name in ADDRESS_FIELDS}
        if not countries()[address.country_code].find_place(address.city):
            details |= {"city": other_city, "other_city": address.city}
    return details
