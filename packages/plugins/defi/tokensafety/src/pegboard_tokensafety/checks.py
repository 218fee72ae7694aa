"""What GoPlus's flags mean. A check is True for a risk, False for none, and None for unknown."""

from typing import Any

from pegboard import shorten, to_amount

Checks = dict[str, bool | None]
HIGH_TAX_PERCENT = 10

EVM_FLAGS = {
    "is_honeypot": "honeypot: it cannot be sold",
    "cannot_buy": "it cannot be bought",
    "cannot_sell_all": "a holder cannot sell everything",
    "honeypot_with_same_creator": "its creator has made honeypots",
    "owner_change_balance": "the owner can change balances",
    "hidden_owner": "it has a hidden owner",
    "can_take_back_ownership": "ownership can be taken back",
    "selfdestruct": "it can self-destruct",
    "is_mintable": "more can be minted",
    "is_proxy": "its code can be replaced (proxy)",
    "slippage_modifiable": "the tax can be changed",
    "personal_slippage_modifiable": "the tax can be set for one holder",
    "transfer_pausable": "transfers can be paused",
    "is_blacklisted": "holders can be blacklisted",
    "is_whitelisted": "some addresses are exempt from its rules",
    "anti_whale_modifiable": "the largest trade allowed can be changed",
    "trading_cooldown": "it enforces a wait between trades",
    "external_call": "it depends on other contracts",
}
SOLANA_POWERS = {
    "mintable": "more can be minted",
    "freezable": "holders can be frozen",
    "balance_mutable_authority": "an authority can change balances",
    "closable": "the token can be closed",
    "transfer_fee_upgradable": "the transfer fee can be changed",
    "transfer_hook_upgradable": "the transfer hook can be changed",
    "default_account_state_upgradable": "new holders can be made to start frozen",
    "metadata_mutable": "its name can be changed",
}
ADDRESS_FLAGS = {
    "sanctioned": "sanctioned",
    "phishing_activities": "phishing",
    "stealing_attack": "theft",
    "honeypot_related_address": "linked to honeypot tokens",
    "number_of_malicious_contracts_created": "created malicious contracts",
    "blackmail_activities": "blackmail",
    "cybercrime": "cybercrime",
    "financial_crime": "financial crime",
    "money_laundering": "money laundering",
    "darkweb_transactions": "dark web dealings",
    "mixer": "coin mixer",
    "fake_kyc": "fake identity checks",
    "fake_token": "counterfeit token",
    "fake_standard_interface": "fake token interface",
    "gas_abuse": "spends other people's gas",
    "malicious_mining_activities": "malicious mining",
    "reinit": "its code can be deployed again",
    "blacklist_doubt": "suspected of malicious behaviour",
}


def flag(value: Any) -> bool | None:
    """Flags come as text or numbers, and a few are counts. Blank or absent is unknown."""
    return int(value) > 0 if str(value).isdecimal() else None


def lacks(value: Any) -> bool | None:
    return None if flag(value) is None else not flag(value)


def nonempty(value: Any) -> bool | None:
    return None if value is None else bool(value)


def percent(ratio: Any) -> float | None:
    number = to_amount(ratio)
    return None if number is None else round(float(number * 100), 4)


def findings(checks: Checks) -> dict[str, Any]:
    """The fields of `Findings`."""
    risks, unknown, ruled_out = (
        [name for name, found in checks.items() if found is state] for state in (True, None, False)
    )
    verdict = "risks found" if risks else "unknown" if unknown else "nothing found"
    return {"verdict": verdict, "risks": risks, "unknown": unknown, "ruled_out": ruled_out}


def evm_checks(token: dict[str, Any]) -> Checks:
    checks = {risk: flag(token.get(name)) for name, risk in EVM_FLAGS.items()}
    checks["its source code is not public"] = lacks(token.get("is_open_source"))
    checks["it has no market on a DEX"] = lacks(token.get("is_in_dex"))
    # A token can take the whole of a trade as tax and still not be flagged as a honeypot.
    for kind in ("buy", "sell", "transfer"):
        tax = percent(token.get(f"{kind}_tax"))
        checks[f"{kind} tax of {HIGH_TAX_PERCENT}% or more"] = (
            None if tax is None else tax >= HIGH_TAX_PERCENT
        )
    # These are sent only when there is something to say.
    if flag(token.get("is_airdrop_scam")):
        checks["it is an airdrop scam"] = True
    if flag((token.get("fake_token") or {}).get("value")):
        checks["it imitates a well-known token"] = True
    if other := token.get("other_potential_risks"):
        checks[shorten(other, 300)] = True
    return checks


def solana_checks(token: dict[str, Any]) -> Checks:
    checks = {
        risk: flag((token.get(name) or {}).get("status")) for name, risk in SOLANA_POWERS.items()
    }
    # GoPlus's SDK and its replies spell this differently.
    stuck = token.get("non_transferable", token.get("none_transferable"))
    state = token.get("default_account_state")
    return checks | {
        "it cannot be transferred": flag(stuck),
        "new holders start frozen": None if flag(state) is None else str(state) == "2",
        "it is set up to charge a transfer fee": nonempty(token.get("transfer_fee")),
        "a program can block transfers (hook)": nonempty(token.get("transfer_hook")),
    }


def approval_checks(token: dict[str, Any], approval: dict[str, Any]) -> Checks:
    spender = approval.get("address_info") or {}
    return {
        "the spender is suspected of malice": flag(spender.get("doubt_list")),
        "the token is malicious": flag(token.get("malicious_address")),
        "the spender is not a contract": lacks(spender.get("is_contract")),
        "the spender's code is not public": lacks(spender.get("is_open_source")),
        **dict.fromkeys(spender.get("malicious_behavior") or (), True),
    }
