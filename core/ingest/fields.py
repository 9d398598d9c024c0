def names_a_field(key: str) -> bool:
    return key in ("age", "er")
