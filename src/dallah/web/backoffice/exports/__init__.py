"""Downloads of any size: a small one is sent at once, and a job prepares a large one."""
