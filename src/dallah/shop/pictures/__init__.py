"""Pictures: checked when they arrive, resized by a job, and served under content-hashed names."""
