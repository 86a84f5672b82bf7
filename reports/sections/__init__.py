"""A view model for each section of the report. Each has a template of the same name in templates/sections."""
