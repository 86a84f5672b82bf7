"""Single series, as the page's explorer holds them."""
