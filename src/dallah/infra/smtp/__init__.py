"""The mail server that staff set in the back office, and trying it out."""
