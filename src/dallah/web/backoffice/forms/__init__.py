"""What every form of the back office is made of."""
