"""One module for each file in /proc.

Each has `parse(data)` and `read(root, ...)`, where `root` is the folder that holds `proc`.
`read` gives None, never zero, for what is absent, denied, or not in the kernel's form.
"""
