"""Order tables that have grown huge: monthly partitions, their archives, and shards."""
