"""The command line: arguments, Hydra and exit statuses."""
