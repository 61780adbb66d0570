import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def together(count, action):
    """Call `action(0)` … `action(count - 1)` at the same moment; return results or exceptions."""
    barrier = threading.Barrier(count)

    def run(number):
        barrier.wait()
        try:
            return action(number)
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))
