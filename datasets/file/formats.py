"""Which files hold points, and what to call those that are not read."""

import glob
import logging
from pathlib import Path

from harness.errors import InputError

_READ = (".csv", ".tsv", ".tab", ".txt", ".dat", ".xyz", ".xlsx", ".xlsm", ".npy", ".npz", ".parquet", ".pq")
_COMPRESSED = (".gz", ".bz2")
# The suffixes of each, and how its files begin.
_REFUSED: dict[str, tuple[str, tuple[bytes, ...]]] = {
    "HDF5": (".h5 .hdf5 .hdf .he5", (b"\x89HDF",)),
    "NetCDF": (".nc", (b"CDF\x01", b"CDF\x02")),
    "Feather": (".feather .ftr .arrow", (b"ARROW1", b"FEA1")),
    "PLY": (".ply", (b"ply\n", b"ply\r")),
    "OFF": (".off", (b"OFF\n", b"OFF\r")),
    "STL": (".stl", ()),
    "VTK": (".vtk .vtu .vtp", (b"# vtk DataFile",)),
    "MATLAB": (".mat", (b"MATLAB 5", b"MATLAB 7")),
    "Excel 97 (.xls)": (".xls", (b"\xd0\xcf\x11\xe0",)),
    "OpenDocument": (".ods", ()),
    "Numbers": (".numbers", ()),
    "JSON": (".json .jsonl", ()),
    "pickle": (".pkl .pickle", ()),
    "ZIP": (".zip", ()),
}

log = logging.getLogger(__name__)


def refuse_other_formats(path: Path) -> None:
    with path.open("rb") as stream:
        start = stream.read(16)
    for name, (suffixes, signatures) in _REFUSED.items():
        if path.suffix.lower() in suffixes.split() or start.startswith(signatures):
            raise InputError(f"{name} files are not read: export the points as CSV, .npy or Parquet")


def is_pattern(path: str) -> bool:
    return glob.escape(path) != path and not Path(path).expanduser().exists()


def files_at(path: str) -> list[str]:
    """The files that match a pattern, or the tables in a folder. Any other path stands for itself."""
    place = Path(path).expanduser()
    if is_pattern(path):
        # Unlike Path.glob, it takes absolute patterns.
        matches = [Path(name) for name in glob.glob(str(place), recursive=True)]  # noqa: PTH207
    elif place.is_dir():
        matches = list(place.iterdir())
    else:
        return [path]
    # Excel marks an open workbook with a file named ~$...
    files = sorted(file for file in matches if file.is_file() and not file.name.startswith((".", "~$")))
    if place.is_dir() and (others := [file for file in files if not _is_table(file)]):
        names = ", ".join(file.name for file in others)
        log.warning("%s: left out for their suffixes: %s; a pattern takes any file", path, names)
        files = [file for file in files if file not in others]
    if not files:
        raise InputError(f"dataset.path={path} has no files of points")
    return [str(file) for file in files]


def _is_table(file: Path) -> bool:
    return file.suffix.lower() in (*_READ, *_COMPRESSED)
