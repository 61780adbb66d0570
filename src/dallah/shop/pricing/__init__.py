"""What a cart or an order costs in all."""
