"""Panels, the figures that they draw and the controls that steer them."""
