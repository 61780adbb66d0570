"""HTTP only: parse the request, call a use case, render the reply."""
