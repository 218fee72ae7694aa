import logging

import pytest

from pegboard import (
    InvalidArguments,
    NotFound,
    PermissionDenied,
    RateLimitExceeded,
    UpstreamError,
)
from pegboard_tokensafety.checks import ADDRESS_FLAGS, EVM_FLAGS, SOLANA_POWERS

TOKEN, OWNER, WALLET = ("0x" + pair * 20 for pair in ("a1", "b2", "c3"))
MINT = "Mint" + "1" * 40
ON_BASE = {"address": TOKEN, "chain": "base"}
SUMMARY = f"https://api.rugcheck.xyz/v1/tokens/{MINT}/report/summary"
CLEAN = {
    **dict.fromkeys([*EVM_FLAGS, "buy_tax", "sell_tax", "transfer_tax"], "0"),
    "is_open_source": "1",
    "is_in_dex": "1",
    "token_name": "Example",
    "token_symbol": "EXM",
    "owner_address": OWNER,
}
CLEAN_MINT = {
    **{power: {"authority": [], "status": "0"} for power in SOLANA_POWERS},
    "non_transferable": "0",
    "default_account_state": "1",
    "transfer_fee": {},
    "transfer_hook": [],
}


def answer(tools, path, result, **params):
    body = {"code": 1, "message": "OK", "result": result}
    return tools.http.get(path, params=params).respond(json=body)


def token_is(tools, token):
    answer(tools, "/v1/token_security/8453", {TOKEN: token}, contract_addresses=TOKEN)


def test_risks_are_named(tools):
    token_is(tools, CLEAN | {"sell_tax": "0.25", "is_mintable": "1"})

    data = tools.ok("tokensafety_token", **ON_BASE)

    assert data["verdict"] == "risks found"
    assert data["risks"] == ["more can be minted", "sell tax of 10% or more"]
    assert (data["buy_tax_percent"], data["sell_tax_percent"], data["owner"]) == (0, 25, OWNER)


def test_nothing_found_takes_an_answer_to_every_check(tools):
    token_is(tools, CLEAN)
    data = tools.ok("tokensafety_token", address="0x" + "A1" * 20, chain="base")
    assert (data["verdict"], data["unknown"]) == ("nothing found", [])


@pytest.mark.parametrize("instead", [{}, {"is_honeypot": ""}, {"is_honeypot": None}])
def test_a_missing_flag_is_unknown(tools, instead):
    token_is(tools, {name: CLEAN[name] for name in CLEAN if name != "is_honeypot"} | instead)
    data = tools.ok("tokensafety_token", **ON_BASE)
    assert (data["verdict"], data["unknown"]) == ("unknown", ["honeypot: it cannot be sold"])


@pytest.mark.parametrize(
    "flags",
    [
        {"honeypot_with_same_creator": "3"},
        {"is_open_source": "0"},
        {"is_airdrop_scam": "1"},
        {"fake_token": {"value": 1, "true_token_address": OWNER}},
        {"other_potential_risks": "The owner can block one holder."},
    ],
)
def test_risks_in_other_shapes(tools, flags):
    token_is(tools, CLEAN | flags)
    assert len(tools.ok("tokensafety_token", **ON_BASE)["risks"]) == 1


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("tokensafety_token", ON_BASE),
        ("tokensafety_holders", ON_BASE),
        ("tokensafety_address", ON_BASE),
        ("tokensafety_phishing", {"url": "https://example.org"}),
        ("tokensafety_approvals", {"wallet": WALLET}),
    ],
)
@pytest.mark.parametrize(
    ("status", "body", "error"),
    [
        (200, {"code": 4029, "message": "too many requests"}, RateLimitExceeded),
        (200, {"code": 2, "message": "partial data", "result": {TOKEN: CLEAN}}, UpstreamError),
        (200, {"code": 5000, "message": "system error", "result": {}}, UpstreamError),
        (200, {"code": 1, "message": "OK", "result": None}, NotFound),
        (503, {"message": "down"}, UpstreamError),
    ],
)
def test_a_failed_check_is_unknown(tools, tool, arguments, status, body, error):
    tools.http.get(host="api.gopluslabs.io").respond(status, json=body)
    tools.fails(tool, error, "The answer is unknown", **arguments)


def test_a_token_that_goplus_has_not_seen(tools):
    answer(tools, "/v1/token_security/8453", {}, contract_addresses=TOKEN)
    tools.fails("tokensafety_token", NotFound, "unknown", **ON_BASE)


@pytest.mark.parametrize(("address", "chain"), [("PEPE", "base"), (MINT, "bsc"), (TOKEN, "solana")])
def test_a_ticker_or_another_chains_address_is_refused(tools, address, chain):
    tools.fails("tokensafety_token", InvalidArguments, chain, address=address, chain=chain)


@pytest.mark.parametrize(
    ("status", "body", "verdict", "failures"),
    [
        (200, {"risks": [], "score_normalised": 1}, "nothing found", 0),
        (200, {"risks": None}, "unknown", 0),
        (200, {"error": "unable to generate report"}, "unknown", 1),
        (400, {"error": "not found"}, "unknown", 1),
    ],
)
def test_a_clean_mint_is_unknown_without_rugcheck(tools, status, body, verdict, failures):
    answer(tools, "/v1/solana/token_security", {MINT: CLEAN_MINT}, contract_addresses=MINT)
    tools.http.get(SUMMARY).respond(status, json=body)
    data = tools.ok("tokensafety_token", address=MINT, chain="solana")
    assert (data["verdict"], len(data["failures"])) == (verdict, failures)


def test_a_mint_is_unknown_without_goplus(tools):
    tools.http.get("/v1/solana/token_security").respond(json={"code": 4029, "message": "slow"})
    rugcheck = tools.http.get(SUMMARY).respond(json={"risks": [], "score_normalised": 1})

    data = tools.ok("tokensafety_token", address=MINT, chain="solana")

    assert (data["verdict"], data["ruled_out"]) == ("unknown", [])
    assert "holders can be frozen" in data["unknown"]
    rugcheck.respond(500)
    tools.fails("tokensafety_token", RateLimitExceeded, "unknown", address=MINT, chain="solana")


def test_a_mints_powers(tools):
    powers = {"freezable": {"status": "1"}, "default_account_state": "2"}
    answer(tools, "/v1/solana/token_security", {MINT: CLEAN_MINT | powers}, contract_addresses=MINT)
    tools.http.get(SUMMARY).respond(json={"risks": []})
    risks = tools.ok("tokensafety_token", address=MINT, chain="solana")["risks"]
    assert risks == ["holders can be frozen", "new holders start frozen"]


def test_holders(tools):
    holders = [
        {"address": OWNER, "balance": "125000.5", "percent": "0.125", "tag": "", "is_locked": 0},
        {"address": WALLET, "balance": "400000", "percent": "0.4", "tag": "UniswapV2"},
    ]
    token_is(tools, CLEAN | {"holder_count": "812", "holders": holders})

    data = tools.ok("tokensafety_holders", **ON_BASE)

    assert (data["holder_count"], data["listed_percent"]) == (812, 52.5)
    assert [(row["percent"], row["label"], row["locked"]) for row in data["holders"]] == [
        (40, "UniswapV2", None),
        (12.5, None, False),
    ]


def test_no_holders_on_record_is_not_a_share_of_zero(tools):
    token_is(tools, CLEAN)
    tools.fails("tokensafety_holders", NotFound, "unknown", **ON_BASE)


def test_address(tools):
    flags = dict.fromkeys(ADDRESS_FLAGS, "0") | {"stealing_attack": "1", "sanctioned": ""}
    answer(tools, f"/v1/address_security/{TOKEN}", flags, chain_id="8453")
    data = tools.ok("tokensafety_address", **ON_BASE)
    assert (data["risks"], data["unknown"]) == (["theft"], ["sanctioned"])


@pytest.mark.parametrize(
    ("site", "verdict"),
    [
        ({"phishing_site": 1}, "risks found"),
        ({"phishing_site": 0, "website_contract_security": []}, "nothing found"),
        ({"website_contract_security": [{"address_risk": ["stealing_attack"]}]}, "risks found"),
        ({}, "unknown"),
    ],
)
def test_phishing(tools, site, verdict):
    url = "https://claim-airdrop.example.org"
    answer(tools, "/v1/phishing_site", site, url=url)
    assert tools.ok("tokensafety_phishing", url=url)["verdict"] == verdict


def grant(tools, **wallets):
    tools.config["wallets"] = wallets
    tools.config["grants"] = {"tokensafety": {"wallets": list(wallets)}}


def approval(spender, amount, **info):
    return {
        "approved_contract": spender,
        "approved_amount": amount,
        "approved_time": 1767225600,
        "address_info": {"doubt_list": 0, "is_contract": 1, "is_open_source": 1} | info,
    }


def test_approvals_of_a_granted_wallet_keep_its_address_out_of_sight(tools, caplog):
    caplog.set_level(logging.DEBUG)
    grant(tools, main=WALLET, phone=MINT)
    approvals = [
        approval("0x" + "d4" * 20, "250", tag="Router"),
        approval(OWNER, "Unlimited", doubt_list=1, is_open_source=None),
    ]
    token = {"token_address": TOKEN, "token_symbol": "EXM", "malicious_address": 0}
    result = [token | {"approved_list": approvals}]
    answer(tools, "/v2/token_approval_security/1", result, addresses=WALLET)

    data = tools.ok("tokensafety_approvals", wallet="main")

    assert data["items"][0] == {
        "token": TOKEN,
        "symbol": "EXM",
        "spender": OWNER,
        "spender_name": None,
        "allowance": "Unlimited",
        "approved": "2026-01-01T00:00:00Z",
        "risks": ["the spender is suspected of malice"],
        "unknown": ["the spender's code is not public"],
    }
    assert tools.ok("tokensafety_approvals", cursor="1")["items"][0]["spender_name"] == "Router"
    assert WALLET not in str(data) + caplog.text


def test_a_wallet_that_was_not_granted_is_not_read(tools):
    tools.config["wallets"] = {"main": WALLET}
    tools.fails("tokensafety_approvals", PermissionDenied, "grants.tokensafety", wallet="main")


def test_which_wallet_is_not_guessed(tools):
    grant(tools, main=WALLET, savings=OWNER)
    tools.fails("tokensafety_approvals", InvalidArguments, "main, savings")
    tools.fails("tokensafety_approvals", NotFound, "cold", wallet="cold")


def test_an_address_needs_no_grant(tools):
    answer(tools, "/v2/token_approval_security/56", [], addresses=WALLET)
    assert tools.ok("tokensafety_approvals", wallet=WALLET, chain="bsc")["total"] == 0


def test_the_agent_and_the_skill_are_in_the_manifest(tools):
    (agent,), (skill,) = tools.manifest.agents, tools.manifest.skills
    own = {name for name in agent.tools if name.startswith("tokensafety_")}
    assert (agent.name, skill.name) == ("token-due-diligence", "token-due-diligence")
    assert own < {tool.name for tool in tools.manifest.tools}


def test_a_reply_that_is_no_list_is_not_a_wallet_without_approvals(tools):
    answer(tools, "/v2/token_approval_security/1", {}, addresses=WALLET)
    tools.fails("tokensafety_approvals", UpstreamError, "unknown", wallet=WALLET)


def test_approvals_count_as_private_data(tools):
    assert tools.manifest.permissions.private
