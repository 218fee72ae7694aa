"""A token's report and its holders, from whichever services cover its chain."""

from typing import Any

from pegboard import Context, ToolError, from_base_units, map_each, rounded, shorten
from pegboard_tokensafety.checks import evm_checks, findings, flag, percent, solana_checks
from pegboard_tokensafety.models import Holder, TokenReport
from pegboard_tokensafety.services import Chain, goplus_token, rugcheck


def label(text: str | None) -> str | None:
    return shorten(text, 60) if text else None


async def evm_report(ctx: Context, address: str, chain: Chain) -> TokenReport:
    token = await goplus_token(ctx, address, chain)
    return TokenReport(
        **findings(evm_checks(token)),
        address=address,
        chain=chain,
        name=label(token.get("token_name")),
        symbol=label(token.get("token_symbol")),
        buy_tax_percent=percent(token.get("buy_tax")),
        sell_tax_percent=percent(token.get("sell_tax")),
        creator=token.get("creator_address") or None,
        owner=token.get("owner_address") or None,
        on_trust_list=flag(token.get("trust_list")),
    )


async def solana_report(ctx: Context, mint: str) -> TokenReport:
    """Either service alone gives a report, in which the other's checks are unknown."""

    async def ask(service: str) -> dict[str, Any]:
        if service == "goplus":
            return await goplus_token(ctx, mint, "solana")
        return await rugcheck(ctx, mint, "report/summary")

    answers = await map_each(ask, ["goplus", "rugcheck"])
    failures = [answer for answer in answers if isinstance(answer, ToolError)]
    if len(failures) == len(answers):
        raise failures[0]
    token, summary = ({} if isinstance(answer, ToolError) else answer for answer in answers)

    checks = solana_checks(token)
    if summary.get("risks") is None:
        checks["RugCheck's warnings on liquidity and holders"] = None
    for risk in summary.get("risks") or ():
        value = f" ({risk['value']})" if risk.get("value") else ""
        checks[f"RugCheck {risk['level']}: {risk['name']}{value}"] = True
    metadata = token.get("metadata") or {}
    return TokenReport(
        **findings(checks),
        address=mint,
        chain="solana",
        name=label(metadata.get("name")),
        symbol=label(metadata.get("symbol")),
        creator=next((creator["address"] for creator in token.get("creators") or ()), None),
        on_trust_list=flag(token.get("trusted_token")),
        rugcheck_score=summary.get("score_normalised"),
        liquidity_locked_percent=rounded(summary.get("lpLockedPct")),
        failures=[failure.message for failure in failures],
    )


def evm_holders(token: dict[str, Any]) -> list[Holder]:
    return [
        Holder(
            address=row["address"],
            amount=row["balance"],
            percent=round(float(row["percent"]) * 100, 2),
            label=label(row.get("tag")),
            is_contract=flag(row.get("is_contract")),
            locked=flag(row.get("is_locked")),
        )
        for row in token.get("holders") or ()
    ]


def solana_holders(report: dict[str, Any]) -> list[Holder]:
    known = report.get("knownAccounts") or {}
    return [
        Holder(
            address=row["owner"],  # `address` is only the account that holds this one token
            amount=from_base_units(row["amount"], row["decimals"]),
            percent=round(row["pct"], 2),
            label=label(known.get(row["owner"], {}).get("name")),
            insider=row.get("insider"),
        )
        for row in report["topHolders"] or ()
    ]
