"""Plans for the servers that run several worker processes."""

from dallah.capacity.plan.processes import per_cpu_rule, size_processes
from dallah.capacity.plan.resources import Resources
from dallah.capacity.plan.settings import Plan, Setting, exported, setting_factory
from dallah.capacity.plan.workers import PHP_CHILDREN_PER_CPU, whole_cpus, workers_by_cpus
from dallah.capacity.sizes import KIB, format_number

GUNICORN_THREADS = 4
UVICORN_POOL = 15  # SQLAlchemy's default, with its overflow
NGINX_MOST_WORKERS = 512  # it has 1,024 slots, and a reload needs half
NGINX_CONNECTION_BYTES = 64 * KIB  # with TLS and a proxy's buffers


def _rule(resources: Resources) -> str:
    if resources.work == "computes":
        return per_cpu_rule(resources, "the work computes, so more would only take turns")
    return (
        f"2 × {format_number(resources.cpus)} CPUs + 1 = "
        f"{workers_by_cpus('gunicorn', resources.cpus):,}: while one waits, another runs."
    )


def plan_gunicorn(resources: Resources) -> Plan:
    workers = size_processes("gunicorn", resources, _rule(resources))
    threads, why = 1, "Threads that compute only queue for the GIL."
    if resources.work == "waits":
        threads = min(GUNICORN_THREADS, workers.connections_each or GUNICORN_THREADS)
        why = "A thread waits more cheaply than a process."
    if resources.slots:
        why += (
            f" Each may hold a connection: {workers.count * threads:,} of the database's "
            f"{resources.slots.describe()}."
        )
    setting = setting_factory("{} = {!r}")
    kind = ("gthread", "The class that runs threads.") if threads > 1 else ("sync", "The simplest.")
    settings = [
        setting("workers", workers.count, workers.reason),
        setting("threads", threads, why),
        setting("worker_class", *kind),
    ]
    where = "Paste into gunicorn.conf.py."
    return Plan("gunicorn", "Gunicorn", where, resources, workers.count, settings, workers.problems)


def plan_uvicorn(resources: Resources) -> Plan:
    rule = per_cpu_rule(resources, "an event loop uses one CPU, and waits without more processes")
    workers = size_processes("uvicorn", resources, rule)
    reason = f"{workers.reason} Uvicorn reads this in place of --workers, and so does Gunicorn."
    settings = [exported("WEB_CONCURRENCY", workers.count, reason)]
    if resources.slots and workers.connections_each:
        why = f"For each process, overflow included, out of {resources.slots.describe()}."
        settings.append(Setting("pool", min(workers.connections_each, UVICORN_POOL), why))
    where = "Paste into the script that starts it."
    return Plan("uvicorn", "Uvicorn", where, resources, workers.count, settings, workers.problems)


def plan_php_fpm(resources: Resources) -> Plan:
    rule = "A child serves one request at a time, and one that waits costs only memory."
    if resources.work == "computes":
        rule = f"{PHP_CHILDREN_PER_CPU['computes']} for each CPU, since the work computes."
    children = size_processes("php-fpm", resources, rule)
    most, reason = children.count, children.reason
    if most > (useful := workers_by_cpus("php-fpm", resources.cpus)):
        reason += f" If over {useful:,} are busy at once, expect the CPUs to be the limit."
    fewest_spare = max(min(whole_cpus(resources.cpus), most // 4), 1)
    most_spare = min(fewest_spare * 3, most)
    setting = setting_factory("{} = {}")
    settings = [
        setting("pm", "dynamic", "Children start as they are needed, and idle ones leave."),
        setting("pm.max_children", most, reason),
        setting("pm.start_servers", (fewest_spare + most_spare) // 2, "Between the next two."),
        setting("pm.min_spare_servers", fewest_spare, "Kept ready, so a burst waits for no fork."),
        setting("pm.max_spare_servers", most_spare, "Idle children past this give memory back."),
        setting(
            "pm.max_requests", 500, "A child is then replaced, so a leak cannot outgrow the plan."
        ),
    ]
    where = "Paste into the pool's file, such as pool.d/www.conf, in place of its pm lines."
    return Plan("php-fpm", "PHP-FPM", where, resources, most, settings, children.problems, ";")


def plan_nginx(resources: Resources) -> Plan:
    rule = per_cpu_rule(resources, "`auto` counts the machine's CPUs, and sees no quota")
    workers = size_processes("nginx", resources, rule)
    count, reason = min(workers.count, NGINX_MOST_WORKERS), workers.reason
    if count < workers.count:
        reason += f" nginx can reload no more than {count}."
    connections, why = 4096, "For each worker. A proxied request takes two."
    if (
        resources.memory
        and (room := resources.memory // 2 // count // NGINX_CONNECTION_BYTES) < 4096
    ):
        connections = max(room, 64)
        why += " Half the memory holds this many, at 64 KiB each."
    setting = setting_factory("{} {};")
    events = f"events {{\n    worker_connections {connections};\n}}"
    settings = [
        setting("worker_processes", count, reason),
        setting(
            "worker_rlimit_nofile", connections * 2, "A socket and a file for each connection."
        ),
        Setting("worker_connections", connections, why, events),
    ]
    where = "Paste at the top of nginx.conf, in place of the same directives."
    return Plan("nginx", "nginx", where, resources, count, settings, workers.problems)


def plan_jobs(resources: Resources) -> Plan:
    workers = size_processes("jobs", resources, _rule(resources))
    settings = [exported("JOB_WORKERS", workers.count, workers.reason)]
    where = (
        "Paste into the script that starts them, and pass it on: celery worker --concurrency "
        '"$JOB_WORKERS". If the web server shares this machine, give their part '
        "as --cpus and --memory."
    )
    title = "Background workers"
    return Plan("workers", title, where, resources, workers.count, settings, workers.problems)
