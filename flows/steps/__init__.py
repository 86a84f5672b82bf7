"""The steps, in their order: read, plan, score, summarise, publish."""
