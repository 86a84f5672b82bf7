"""From sums to a verdict: the common rows, the evidence and the gates."""
