"""A shopper's cart, kept in the database under the token in their cookie."""
