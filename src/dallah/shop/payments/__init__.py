"""Money received for orders."""
