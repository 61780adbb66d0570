"""Django's PostgreSQL backend with time limits, and with no state in a session.

So it works the same through PgBouncer in transaction mode.
"""
