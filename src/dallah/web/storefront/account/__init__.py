"""A shopper's optional account. No page here is cached."""
