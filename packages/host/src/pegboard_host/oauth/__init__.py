"""OAuth for every plugin: signing in once, and staying signed in."""
