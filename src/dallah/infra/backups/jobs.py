from django_tasks import task


@task()
def back_up_if_due() -> None:
    pass
