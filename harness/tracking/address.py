"""Where a store is, and how to say so without its password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from ..errors import InputError

SQLITE = "sqlite:///"
_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
_SECRET_OPTION = re.compile("pass|pwd|secret|token|key|auth|sig|credential|odbc_connect", re.IGNORECASE)
# Hydra saves configs, and submitit its pickled jobs, among the results. Neither saves the environment.
_CARRIER = "HARNESS_TRACKING_URI"


@dataclass(frozen=True)
class Address:
    uri: str = field(repr=False)
    public: str
    """The same without its secrets."""
    secrets: tuple[str, ...] = field(default=(), repr=False)
    file: Path | None = None

    @property
    def is_database(self) -> bool:
        return self.uri.startswith(_DATABASES)

    def redact(self, text: str) -> str:
        text = without_secrets(text)
        for secret in self.secrets:
            text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return text


def locate(uri: str | None, folder: Path) -> Address:
    """`uri`, else `MLFLOW_TRACKING_URI`, else `mlflow.db`. Relative paths start from `folder`."""
    uri = str(uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db")
    if uri.startswith(SQLITE):
        path, mark, options = uri.removeprefix(SQLITE).partition("?")
        return _file(folder, unquote(path), mark + options)
    if uri.endswith((".db", ".sqlite")) and "://" not in uri:
        return _file(folder, uri, "")
    concealed = _parse(os.environ.get(_CARRIER, ""))
    return concealed if concealed.public == uri else _parse(uri)


def conceal(uri: str) -> str:
    """`uri` without its secrets, which `locate` puts back here and in the processes that start from here."""
    address = _parse(uri)
    if address.secrets:
        os.environ[_CARRIER] = address.uri
    return address.public


def without_secrets(text: str) -> str:
    """For messages, in which an address may be too garbled to parse."""
    text = re.sub(r"(?<=://)(?:[^\s/:]*:\S*|(?<=http://)[^\s/]*|(?<=https://)[^\s/]*)@", "", text)
    return re.sub(rf"(?i)([?&;]\w*(?:{_SECRET_OPTION.pattern})\w*\\?=)[^\s&]+", r"\1***", text)


def _file(folder: Path, path: str, options: str) -> Address:
    file = (folder / Path(path).expanduser()).resolve()
    uri = SQLITE + quote(str(file), safe="/ +") + options
    return Address(uri, uri, file=file)


def _parse(uri: str) -> Address:
    if uri.startswith(SQLITE) or "://" not in uri or not {"@", "?"} & set(uri):
        return Address(uri, uri)
    # Unlike urllib, it reads a password as the database's driver will, also one with / or ? in it.
    from sqlalchemy import URL, exc, make_url

    try:
        url = make_url(uri)
    except (exc.ArgumentError, ValueError):
        url = None
    # With a stray @, a part of the password would pass for the host, and appear in the driver's errors.
    if url is None or uri.count("@") > 1 or re.search(r"\?\w+=", url.password or ""):
        raise InputError("cannot read the store's address: check its port, and write @ in a password as %40")
    hidden = {key: values for key, values in url.normalized_query.items() if _SECRET_OPTION.search(key)}
    user = url.username if uri.startswith(_DATABASES) else None
    # A server may take a token in place of the user's name.
    secrets = [
        url.password or (None if user else url.username),
        *(v for each in hidden.values() for v in each),
    ]
    if not any(secrets):
        return Address(uri, uri)
    options = url.difference_update_query(hidden).query
    public = URL.create(url.drivername, user, None, url.host, url.port, url.database, options)
    return Address(url.render_as_string(hide_password=False), str(public), tuple(filter(None, secrets)))
