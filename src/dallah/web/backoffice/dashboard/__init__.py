"""The home page: what needs the merchant now."""
