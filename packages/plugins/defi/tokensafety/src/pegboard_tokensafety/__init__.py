"""Scam checks from GoPlus and RugCheck. What was not checked is unknown, never safe."""

from typing import Annotated, Any

from pydantic import Field

from pegboard import (
    Agent,
    Card,
    Context,
    Cursor,
    EvmChain,
    InvalidArguments,
    Limit,
    NotFound,
    Plugin,
    Table,
    UpstreamError,
    from_unix,
    is_evm_address,
    only_match,
)
from pegboard_tokensafety.checks import ADDRESS_FLAGS, approval_checks, findings, flag
from pegboard_tokensafety.models import Approval, Approvals, Findings, Holders, TokenReport
from pegboard_tokensafety.services import (
    UNKNOWN,
    Chain,
    checked_address,
    goplus,
    goplus_chain,
    goplus_token,
    rugcheck,
)
from pegboard_tokensafety.tokens import (
    evm_holders,
    evm_report,
    label,
    solana_holders,
    solana_report,
)

plugin = Plugin(
    "tokensafety",
    title="Token safety",
    category="defi",
    icon="🛡️",
    keywords=["crypto", "scam", "security", "goplus", "rugcheck"],
    evidence="recorded replies",
    base_url="https://api.gopluslabs.io/api",
    network=["api.rugcheck.xyz"],
    pace={"api.gopluslabs.io": "30/minute"},
    wallet=True,
    private=True,  # on a public chain, a wallet's approvals are enough to find its address
    instructions="These checks find known signs of a scam, and cannot show that anything is safe. "
    "Report what is unknown along with the risks, and treat a failed call as unknown.",
    agents=[
        Agent(
            name="token-due-diligence",
            description="Checks a crypto token for signs of a scam before someone buys it.",
            instructions="Work from a chain and a contract address. Given only a ticker, list the "
            "candidates and ask which is meant. Check the token, its holders, its pools and its "
            "creator. Report the risks found, then what could not be checked, then what was "
            "ruled out. A failed or missing check is unknown. Never call a token safe, and do "
            "not advise buying or selling.",
            tools=[
                *("tokensafety_token", "tokensafety_holders"),
                *("tokensafety_address", "tokensafety_phishing"),
                *("dex_search", "dex_pools", "dex_large_trades"),
            ],
        )
    ],
    skills=["skills/token-due-diligence"],
)

Text = Annotated[str, Field(min_length=1, max_length=100)]
EXAMPLE = {"address": "0x" + "a1" * 20, "chain": "base"}


@plugin.tool(
    title="Check a token",
    keywords=["rug pull", "is it safe", "legit", "can I sell", "audit", "memecoin"],
    examples=[EXAMPLE],
    view=Card("verdict"),
)
async def tokensafety_token(ctx: Context, address: Text, chain: Chain) -> TokenReport:
    """Check a crypto token for signs of a scam: a honeypot, high taxes, or its owner's powers.

    Args:
        address: The token's contract or mint address. A ticker is refused.
        chain: The chain that it is on.
    """
    address = checked_address(address, chain)
    if chain == "solana":
        return await solana_report(ctx, address)
    return await evm_report(ctx, address, chain)


@plugin.tool(
    title="A token's largest holders",
    keywords=[
        "whales",
        "concentration",
        "distribution",
        "insiders",
        "top wallets",
        "who owns this coin",
        "ownership",
    ],
    examples=[EXAMPLE],
    cache=60,
    view=Table("holders"),
)
async def tokensafety_holders(ctx: Context, address: Text, chain: Chain) -> Holders:
    """Who owns the most of a token: its ten largest holders and their share of the supply.

    Args:
        address: The token's contract or mint address.
        chain: The chain that it is on.
    """
    address = checked_address(address, chain)
    if chain == "solana":
        report = await rugcheck(ctx, address, "report")
        holders, count = solana_holders(report), report.get("totalHolders")
    else:
        token = await goplus_token(ctx, address, chain)
        holders, count = evm_holders(token), token.get("holder_count")
    if not holders:
        raise NotFound(f"No holders are on record for {address}. {UNKNOWN}")
    largest = sorted(holders, key=lambda holder: -holder.amount)[:10]
    share = round(sum(holder.percent for holder in largest), 2)
    return Holders(holder_count=count or None, listed_percent=share, holders=largest)


@plugin.tool(
    title="Check an address",
    keywords=["blacklist", "scammer", "before sending", "ofac", "malicious wallet"],
    examples=[EXAMPLE],
    view=Card("verdict"),
)
async def tokensafety_address(ctx: Context, address: Text, chain: Chain = "ethereum") -> Findings:
    """Whether a crypto address has been reported for theft, phishing, laundering or sanctions.

    Args:
        address: A wallet or contract address.
        chain: The chain that it is used on.
    """
    url = f"/v1/address_security/{checked_address(address, chain)}"
    flags = await goplus(ctx, url, chain_id=goplus_chain(chain))
    return Findings(**findings({risk: flag(flags.get(n)) for n, risk in ADDRESS_FLAGS.items()}))


@plugin.tool(
    title="Check a website",
    keywords=["fake site", "suspicious link", "drainer", "airdrop claim", "connect wallet"],
    examples=[{"url": "https://claim-airdrop.example.org"}],
    view=Card("verdict"),
)
async def tokensafety_phishing(
    ctx: Context, url: Annotated[str, Field(min_length=4, max_length=2000)]
) -> Findings:
    """Whether a link is a known crypto phishing site. A new one may not be listed yet.

    Args:
        url: The link. It is sent to GoPlus, and not opened.
    """
    site = await goplus(ctx, "/v1/phishing_site", url=url.strip())
    checks = {"listed as a phishing site": flag(site.get("phishing_site"))}
    for contract in site.get("website_contract_security") or ():
        for risk in contract.get("address_risk") or ():
            checks[f"it uses a contract reported for {risk}"] = True
    return Findings(**findings(checks))


@plugin.tool(
    title="A wallet's token approvals",
    keywords=["allowances", "revoke", "permissions", "unlimited", "drained"],
    examples=[{"wallet": "main"}],
    view=Table("items", ["symbol", "spender", "allowance", "risks"]),
)
async def tokensafety_approvals(
    ctx: Context,
    wallet: Text | None = None,
    chain: EvmChain = "ethereum",
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Approvals:
    """Which contracts may spend a wallet's tokens, the riskiest first.

    Args:
        wallet: A granted wallet's name, or any address. By default, the one granted wallet.
        chain: Approvals are separate on each chain.
    """
    name, address = find_wallet(ctx, wallet)
    url = f"/v2/token_approval_security/{goplus_chain(chain)}"
    if not isinstance(tokens := await goplus(ctx, url, addresses=address), list):
        raise UpstreamError(f"GoPlus sent no list of approvals. Try again later. {UNKNOWN}")
    approvals = [
        read_approval(token, approval)
        for token in tokens
        for approval in token["approved_list"] or ()
    ]
    approvals.sort(key=lambda a: (-len(a.risks), not a.unknown, a.allowance != "Unlimited"))
    return Approvals.of(approvals, limit, cursor, wallet=name, chain=chain)


def find_wallet(ctx: Context, wallet: str | None) -> tuple[str, str]:
    """What to call the wallet, and its address. A granted address stays out of the result."""
    if wallet and wallet.startswith("0x"):
        return wallet, checked_address(wallet, "ethereum")
    granted = {name: address for name, address in ctx.wallets.items() if is_evm_address(address)}
    if not wallet and len(granted) != 1:
        names = ", ".join(granted) or "none"
        raise InvalidArguments(f"Give a wallet's name or address. Granted on EVM chains: {names}.")
    name = only_match(wallet or min(granted), granted, lambda name: [name], what="granted wallet")
    return name, granted[name].lower()


def read_approval(token: dict[str, Any], approval: dict[str, Any]) -> Approval:
    spender, time = approval.get("address_info") or {}, approval.get("approved_time")
    found = findings(approval_checks(token, approval))
    return Approval(
        token=token["token_address"],
        symbol=label(token.get("token_symbol")),
        spender=approval["approved_contract"],
        spender_name=label(spender.get("tag") or spender.get("contract_name")),
        allowance=approval["approved_amount"],
        approved=from_unix(time) if time else None,
        risks=found["risks"],
        unknown=found["unknown"],
    )
