"""Breaking one thing under a cluster's shoppers, and judging by what they saw."""
