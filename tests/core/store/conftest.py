from tests.hosting import library, store

__all__ = ["library", "store"]
