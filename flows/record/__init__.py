"""Windows of the store: which dates they cover, their scores, and the reports and trend made from them."""
