"""View models. A module with a `section` function has a template of its name in templates/sections."""
