"""The gem5 engine: finding the user's gem5, loading our extension into it, and running it."""
