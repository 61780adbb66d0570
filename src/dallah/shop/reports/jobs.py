from django_tasks import task

from dallah.shop.reports.summing import update_sums

RUN_SECONDS = 15  # half the time between two runs, so that a build leaves the shop room to sell


@task()
def sum_orders() -> None:
    update_sums(RUN_SECONDS)
