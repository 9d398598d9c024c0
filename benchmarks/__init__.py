"""Timings of the command, the browser, the API and each feature. docs/performance.md says how to run them."""
