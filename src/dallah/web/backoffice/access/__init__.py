"""Getting in: the first owner, signing in and out, passwords and the language."""
