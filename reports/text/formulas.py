"""What a spreadsheet would run rather than show."""

FORMULA_START = r"\s*[-=+@＝＋－＠]|[\t\r]"
