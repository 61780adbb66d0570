"""What a machine has, and how much of it a process may use.

One module reads each kernel file. The root is a parameter, so a recorded tree reads like a live
one. What is missing, forbidden or garbled is None, never zero.
"""
