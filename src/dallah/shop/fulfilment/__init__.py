"""What staff do with an order, from confirming it to refunding it."""
