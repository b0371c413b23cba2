"""Finding, fetching and building what a simulation needs."""
