"""The steps, in their order: read or keep, plan, score, summarise, totals, publish."""
