from django.utils import timezone
from django.utils.module_loading import import_string

from dallah.infra.outbox.models import Job


def run_here(*names: str) -> None:
    """Run the due jobs of each name in this process, untimed, and leave all others waiting."""
    for name in names:
        named = Job.objects.filter(task__endswith=f".{name}", state=Job.State.WAITING)
        while job := named.filter(due_at__lte=timezone.now()).order_by("due_at").first():
            named.filter(pk=job.pk).delete()
            import_string(job.task).call(*job.args, **job.kwargs)
