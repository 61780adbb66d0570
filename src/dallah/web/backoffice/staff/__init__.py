"""Who works in the shop, and the API's tokens."""
