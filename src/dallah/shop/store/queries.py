from dallah.infra.database.reading import rows
from dallah.shop.store.models import Store


def shop_currency() -> str:
    """`current_store().currency`, at a fraction of the cost."""
    found = rows("SELECT currency FROM store_store")
    return str(found[0][0]) if found else Store().currency
