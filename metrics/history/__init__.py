"""What earlier sales say: rates, the baseline and the best attainable scores."""
