"""What the sale day and the soak share: a shop, its shoppers, and a generator that keeps time."""
