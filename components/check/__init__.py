"""The cards of the Check page: what was read, and the controls that correct it."""
