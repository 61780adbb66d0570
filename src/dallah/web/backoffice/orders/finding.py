"""Finding an order by whatever a customer can tell over the phone."""

import re

from django.db.models import Q

from dallah.web.backoffice.listing import has_words

SHORTEST_PHONE_PART = 6  # fewer digits than this are an order's number


def matching(search: str) -> Q:
    digits = re.sub(r"[\s#+()\-]", "", search)
    if not re.fullmatch("[0-9]{1,18}", digits):
        return has_words("name", search)
    found = Q(number=int(digits))
    # Phones are stored with their calling code, and without the zeros dialled before either.
    if len(part := digits.lstrip("0")) >= SHORTEST_PHONE_PART:
        found |= Q(phone__contains=part)
    return found
