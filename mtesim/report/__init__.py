"""Output that sweeps and validation share: tables, CSV files, figures and HTML pages."""
