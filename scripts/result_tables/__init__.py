"""The manual's tables of results, as Markdown. scripts/refresh_tables.py puts them in the pages."""
