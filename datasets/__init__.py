"""The datasets that ship with the harness."""

from harness.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "File": ".file",
        "Potential": ".potential",
        "Sugra5": ".sugra",
        "Sugra13": ".sugra",
        "Sugra22": ".sugra",
        "Variety": ".variety",
    },
)
