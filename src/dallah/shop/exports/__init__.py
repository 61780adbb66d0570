"""Downloads that take too long for a request: a job writes each to storage, for a day."""
