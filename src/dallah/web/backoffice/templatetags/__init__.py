"""Tags and filters for the back office's templates."""
