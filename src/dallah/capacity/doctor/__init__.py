"""`dallah doctor`: samples a machine, then names what is wrong and the cheapest fix."""
