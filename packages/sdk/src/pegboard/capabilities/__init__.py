"""What a tool can do through `ctx`, and the guard on each."""
