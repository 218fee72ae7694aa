"""What more than one plugin needs. Plugins import these from `pegboard`."""
