"""Work on more orders than one request should do, which a job does an order at a time."""
