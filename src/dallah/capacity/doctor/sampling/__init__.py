"""Reading a live machine into a `Window`. Nothing here judges what it reads."""
