"""How a table writes its dates, numbers and ids."""
