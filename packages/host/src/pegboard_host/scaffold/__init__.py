"""`pegboard new`: a project that passes every check as it is."""
