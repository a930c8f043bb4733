"""The menus, each with the commands behind it."""
