"""Starting settings for a server, from its CPUs, its memory and its database."""
