from django.utils import timezone
from django_tasks import task

from dallah.shop.cash.unconfirmed import expire_orders, remind_buyers
from dallah.shop.store.models import current_store


@task()
def chase_cash_orders() -> None:
    store, now = current_store(), timezone.now()
    remind_buyers(store, now)
    expire_orders(store, now)
