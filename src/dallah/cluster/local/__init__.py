"""A whole cluster on one machine, as real processes on loopback."""
