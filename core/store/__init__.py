"""What is kept: cohorts, their results, their links, and the accounts that own them."""
