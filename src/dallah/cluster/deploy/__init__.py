"""Production files for a cluster: a topology becomes services, which each target writes its way."""
