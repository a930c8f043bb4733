"""Other people's functions: loading them, the child process that runs them, and the `env` that they are handed."""
