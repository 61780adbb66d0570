"""What `dallah watch` puts on PYTHONPATH and in NODE_OPTIONS. Dallah itself never imports it."""
