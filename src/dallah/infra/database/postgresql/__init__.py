"""Django's PostgreSQL backend with time limits.

Behind a pooler it keeps no state in a session, so it works through PgBouncer in transaction mode.
"""
