"""CDNs that keep whole pages, and are told by key when to drop them."""
