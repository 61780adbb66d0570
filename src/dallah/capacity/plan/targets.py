"""The planner for each program that `dallah plan` supports."""

from collections.abc import Callable

from dallah.capacity.plan.resources import Resources
from dallah.capacity.plan.runtimes import plan_go, plan_jvm, plan_node
from dallah.capacity.plan.servers import (
    plan_gunicorn,
    plan_jobs,
    plan_nginx,
    plan_php_fpm,
    plan_uvicorn,
)
from dallah.capacity.plan.settings import Plan
from dallah.capacity.plan.shop import plan_dallah

PLANNERS: dict[str, Callable[[Resources], Plan]] = {
    "gunicorn": plan_gunicorn,
    "uvicorn": plan_uvicorn,
    "php-fpm": plan_php_fpm,
    "nginx": plan_nginx,
    "node": plan_node,
    "go": plan_go,
    "jvm": plan_jvm,
    "workers": plan_jobs,
    "dallah": plan_dallah,
}
