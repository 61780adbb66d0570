"""A second region, as this region's PostgreSQL sees it."""

STANDBY_NAME = "standby_region"  # of its connection to the home region, and of its slot there
