"""What staff can do next with an order: a form for each step, and one view for them all."""
