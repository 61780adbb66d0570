"""What the experiments run. Each file stands alone, and prints its result as a line of JSON."""
