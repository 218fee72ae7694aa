"""Running a plugin's `after_login` step."""

from pegboard.core.result import Result
from pegboard.runtime.account import Account, Entry
from pegboard.runtime.pipeline import Call, Progress


async def run_login_step(account: Account, progress: Progress | None) -> Result:
    """It takes the path of any call, though no model is ever offered it."""
    if not (spec := account.manifest.login):
        return Result(True, "", {})
    call = Call(account.caller, spec.name, lambda approval: True, progress)
    return await call.run(lambda name: Entry(account, spec, spec), {}, whole=True)
