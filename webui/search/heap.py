"""Gives freed memory back to the system."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def trim() -> None:
    """glibc keeps what each thread frees: some 100 MB after a few writes. Other allocators return it themselves."""
    if (library := _glibc()) is not None:
        library.malloc_trim(0)


def keep_small() -> None:
    """Stops glibc from raising its own limits whenever a large buffer is freed, as every commit does."""
    if (library := _glibc()) is not None:
        for option, value in ((_M_TRIM_THRESHOLD, 2**21), (_M_MMAP_THRESHOLD, 2**20), (_M_ARENA_MAX, 4)):
            library.mallopt(option, value)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc" else None
