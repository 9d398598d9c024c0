"""The web server around the dashboard: who may see what, uploads, downloads, links and the JSON API."""
