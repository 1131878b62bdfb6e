from tests.support.frame import browser, visit

__all__ = ["browser", "visit"]
