"""Numbers and sentences, shared by the page, the terminal and Prefect."""
