"""Whether a service computes or waits, which decides how many workers it wants."""

from dallah.capacity.doctor.window import Service
from dallah.capacity.plan.workers import Work

COMPUTES = 0.55


def work_of(service: Service) -> Work | None:
    if service.cores < 0.05:
        return "waits"
    if service.duty is None:
        return None
    return "computes" if service.duty >= COMPUTES else "waits"
