"""The panels of the Survival page. Other pages draw their own groups with `curves.survival_drawing`."""
