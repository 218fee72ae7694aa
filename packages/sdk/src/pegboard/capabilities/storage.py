"""`ctx.storage`: JSON values for one account of one caller, within a quota."""

import json
from typing import Any

from pydantic_core import to_json

from pegboard.core.errors import PermissionDenied
from pegboard.core.store import Store
from pegboard.core.units import parse_size


class Storage:
    """JSON values that last between runs. No other plugin, account or user sees them."""

    def __init__(self, store: Store, space: str, quota: str) -> None:
        self._store = store
        self._space = space
        self._quota = quota

    async def get(self, key: str, default: Any = None) -> Any:
        """The value kept under `key`, or `default`."""
        text = await self._store.get(self._space, key)
        return default if text is None else json.loads(text)

    async def set(self, key: str, value: Any) -> None:
        """Keep a value. Past the quota nothing changes, and `PermissionDenied` is raised."""
        text = to_json(value).decode()
        if not await self._store.put(self._space, key, text, quota=parse_size(self._quota)):
            raise PermissionDenied(
                f"This would pass the plugin's storage quota of {self._quota}, so nothing was "
                "saved. Delete something that it stored, or declare a larger `storage`."
            )

    async def delete(self, key: str) -> None:
        """Remove a value, if there is one."""
        await self._store.take(self._space, key)

    async def keys(self, prefix: str = "") -> list[str]:
        """The keys that start with `prefix`, sorted."""
        return list(await self.items(prefix))

    async def items(self, prefix: str = "") -> dict[str, Any]:
        """The values whose keys start with `prefix`, sorted by key."""
        kept = sorted((await self._store.items(self._space)).items())
        return {key: json.loads(text) for key, text in kept if key.startswith(prefix)}
