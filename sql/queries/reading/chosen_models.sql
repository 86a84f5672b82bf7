SELECT * FROM {{ relation }} WHERE list_contains({{ models|bound }}, model)
