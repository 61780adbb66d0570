"""A shop's own measurements over time, and the step that they call for.

The shop writes them. Its Health page and `dallah doctor` both read them from here.
"""
