"""Cash on delivery: blocked phones, unconfirmed orders, and the courier's sheet."""
