"""The store in Redis or Valkey, for hosts on several machines.

Each operation is one script that reads the server's clock, so it is atomic and the hosts' clocks
need not agree.
"""

from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from pegboard.core.store import StoreUnavailable
from pegboard.core.units import Rate

_NOW = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
"""
# KEYS[1] is a space's values, and KEYS[2] when those that expire do so.
_SWEEP = f"""{_NOW}
for _, key in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], 0, now)) do
    redis.call('HDEL', KEYS[1], key)
    redis.call('ZREM', KEYS[2], key)
end
"""
_SCRIPTS = {
    "get": f"{_SWEEP} return redis.call('HGET', KEYS[1], ARGV[1])",
    "items": f"{_SWEEP} return redis.call('HGETALL', KEYS[1])",
    "take": f"""{_SWEEP}
        local value = redis.call('HGET', KEYS[1], ARGV[1])
        redis.call('HDEL', KEYS[1], ARGV[1])
        redis.call('ZREM', KEYS[2], ARGV[1])
        return value
    """,
    "put": f"""{_SWEEP}
        local key, value, lifetime, quota = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
        if ARGV[5] == '0' and redis.call('HEXISTS', KEYS[1], key) == 1 then return 0 end
        if quota then
            local size = #key + #value
            for _, other in ipairs(redis.call('HKEYS', KEYS[1])) do
                if other ~= key then
                    size = size + #other + redis.call('HSTRLEN', KEYS[1], other)
                end
            end
            if size > quota then return 0 end
        end
        redis.call('HSET', KEYS[1], key, value)
        if lifetime then redis.call('ZADD', KEYS[2], now + lifetime, key)
        else redis.call('ZREM', KEYS[2], key) end
        return 1
    """,
    # KEYS[1] is the times of the latest events, newest first.
    "admit": f"""{_NOW}
        local calls, window = tonumber(ARGV[1]), tonumber(ARGV[2])
        local oldest = redis.call('LINDEX', KEYS[1], calls - 1)
        if oldest and oldest + window > now then return oldest + window - now end
        redis.call('LPUSH', KEYS[1], now)
        redis.call('LTRIM', KEYS[1], 0, calls - 1)
        redis.call('PEXPIRE', KEYS[1], window)
        return 0
    """,
}


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                timeout=2,
                socket_timeout=2,
                socket_connect_timeout=2,
                decode_responses=True,
                retry=Retry(NoBackoff(), 0),  # a script that did run must not run again
            )
        except ValueError:
            raise StoreUnavailable('Write `store` as "redis://HOST:PORT" in the config.') from None
        self._client = Redis(connection_pool=pool)
        self._scripts = {name: self._client.register_script(lua) for name, lua in _SCRIPTS.items()}

    async def get(self, space: str, key: str) -> str | None:
        value: str | None = await self._run("get", space, key)
        return value

    async def put(
        self,
        space: str,
        key: str,
        value: str,
        *,
        seconds: float | None = None,
        quota: int | None = None,
        replace: bool = True,
    ) -> bool:
        lifetime = "" if seconds is None else round(seconds * 1000)
        limit = "" if quota is None else quota
        return bool(await self._run("put", space, key, value, lifetime, limit, int(replace)))

    async def take(self, space: str, key: str) -> str | None:
        value: str | None = await self._run("take", space, key)
        return value

    async def items(self, space: str) -> dict[str, str]:
        flat = await self._run("items", space)
        return dict(zip(flat[::2], flat[1::2], strict=True))

    async def admit(self, key: str, rate: Rate) -> float:
        wait = await self._run("admit", f"window:{key}", rate.calls, round(rate.seconds * 1000))
        return float(wait) / 1000

    async def aclose(self) -> None:
        await self._client.connection_pool.disconnect()

    async def _run(self, script: str, space: str, *arguments: Any) -> Any:
        keys = [f"pegboard:values:{space}", f"pegboard:expiry:{space}"]
        try:
            return await self._scripts[script](keys, arguments)
        except (RedisError, OSError) as error:
            raise StoreUnavailable(
                f"The shared store cannot be reached ({type(error).__name__}), so this was not "
                "done. Try again once Redis or Valkey is back."
            ) from None
