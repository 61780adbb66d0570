"""The drills. Each script proves that its fault happened, and that the part came back."""
