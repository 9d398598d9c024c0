"""The manual. generate.py writes two of its pages."""
