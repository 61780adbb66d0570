"""Measuring tools for any application on Linux. They import no Django and open no shop."""
