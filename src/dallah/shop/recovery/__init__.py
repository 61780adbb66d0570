"""After a disaster: promoting the standby region, and copying orders back from another copy."""
