"""A keyring that several test processes can share."""

import os
from pathlib import Path
from urllib.parse import quote

from keyring.backend import KeyringBackend


class FolderKeyring(KeyringBackend):
    priority = 1

    def _path(self, name):
        return Path(os.environ["HOME"], "keyring", quote(name, safe=""))

    def get_password(self, service, name):
        return self._path(name).read_text() if self._path(name).exists() else None

    def set_password(self, service, name, secret):
        self._path(name).parent.mkdir(exist_ok=True)
        self._path(name).write_text(secret)
