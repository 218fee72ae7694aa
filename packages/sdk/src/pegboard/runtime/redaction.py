"""Keeping secrets out of results, errors and logs."""

from __future__ import annotations

import base64
import json
import logging
import traceback
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit
from weakref import WeakSet

from pegboard.core.errors import ToolError
from pegboard.core.result import Output

MASK = "[secret hidden]"
# A shorter secret could turn up in ordinary data by chance, and masking it would corrupt that.
_SHORTEST_IN_DATA = 12
_SHORTEST = 3

_live: WeakSet[Redactor] = WeakSet()


class Redactor:
    """The secrets that one caller's plugins hold."""

    def __init__(self) -> None:
        # Each is longest first, so that a secret inside another does not leave the rest showing.
        self._in_data: list[str] = []
        self._in_errors: list[str] = []
        self._in_logs: list[str] = []

    def add(self, secret: str) -> None:
        if len(secret) < _SHORTEST or secret in self._in_errors:
            return
        forms = _encodings(secret)
        if len(secret) >= _SHORTEST_IN_DATA:
            self._in_data = _merged(self._in_data, forms)
        self._in_errors = _merged(self._in_errors, forms)
        self._log(forms)
        for part in _secret_parts(secret):
            self.add(part)

    def add_private(self, value: str) -> None:
        """Hide something, such as a wallet's address, from logs only."""
        if len(value) >= _SHORTEST:
            self._log({value, value.lower()})

    def _log(self, forms: set[str]) -> None:
        self._in_logs = _merged(self._in_logs, forms)
        _live.add(self)
        _mask_log_records()

    def output(self, output: Output) -> Output:
        for form in self._in_data:
            if form in output.json or (output.text and form in output.text):
                data = _mask(output.data, self._in_data)
                text = _mask(output.text, self._in_data)
                return Output(data, compact_json(data), text, output.media)
        return output

    def error(self, error: ToolError) -> ToolError:
        """A masked copy, which also lets go of the traceback and all that it holds."""
        fields = error.to_json()
        masked = {name: _mask(fields[name], self._in_errors) for name in ("message", "details")}
        return ToolError.from_json(fields | masked)

    def for_log(self, value: Any) -> Any:
        return _mask(value, self._in_logs)

    def for_approval(self, value: Any) -> Any:
        return _mask(value, self._in_data)


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _encodings(secret: str) -> set[str]:
    quoted = {quote(secret, safe=safe) for safe in ("", ":", "/")} | {quote_plus(secret)}
    escaped = {json.dumps(secret, ensure_ascii=ascii)[1:-1] for ascii in (True, False)}
    return {secret, base64.b64encode(secret.encode()).decode(), *quoted, *escaped}


def _secret_parts(secret: str) -> list[str]:
    """When a secret is an address, the pieces of it that a library might quote alone."""
    try:
        url = urlsplit(secret)
    except ValueError:
        return []
    if not url.netloc:
        return []
    password = url.password or ""
    is_web = url.scheme.startswith(("http", "webcal"))  # in a database's, the path is just a name
    long_parts = [part for part in (url.path, url.query) if len(part) >= 24]
    return [password, unquote(password), *(long_parts if is_web else [])]


def _merged(known: list[str], more: set[str]) -> list[str]:
    return sorted({*known, *more}, key=len, reverse=True)


def _mask(value: Any, forms: list[str]) -> Any:
    if isinstance(value, str):
        for form in forms:
            value = value.replace(form, MASK)
        return value
    if isinstance(value, dict):
        return {_mask(key, forms): _mask(item, forms) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mask(item, forms) for item in value]
    return value


@cache
def _mask_log_records() -> None:
    """Mask each record as it is made. A filter would miss other libraries' loggers."""
    make_record = logging.getLogRecordFactory()

    def make_masked(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        try:
            message = record.getMessage()
        except Exception:  # a bad format string; logging reports that by itself
            return record
        error = record.exc_info and record.exc_info[1]
        trace = "".join(traceback.format_exception(error)) if error else None
        masked = original = [message, trace]
        for redactor in list(_live):
            masked = redactor.for_log(masked)
        if masked != original:
            record.msg, record.exc_text = masked
            record.args, record.exc_info = (), None
        return record

    logging.setLogRecordFactory(make_masked)
