"""Requests to EDGAR, and finding a company in it."""

import re
from typing import Any

from pegboard import Context, NotFound, PermissionDenied, exact_json, fold
from pegboard_sec.models import Config, Filer

TICKERS = "https://www.sec.gov/files/company_tickers.json"
MOST_RIVALS = 3
# Apostrophes, and the state that ends a name such as "BANK OF AMERICA CORP /DE/".
NOISE = re.compile("['\u2019]|/ ?[a-z]{2}/?$")


async def fetch(ctx: Context[Config], url: str, cache: float = 600) -> Any:
    headers = {"User-Agent": f"Pegboard {ctx.config.contact}"}
    reply = await ctx.http.get(url, headers=headers, cache=cache, accept=(403,))
    if not reply.is_success:
        raise PermissionDenied(
            "The SEC refused the request. It does so after too many, and to callers it cannot "
            "identify: wait ten minutes, and check that `contact` is your real email address."
        )
    return exact_json(reply)


async def find_cik(ctx: Context[Config], company: str) -> tuple[str, list[Filer]]:
    """The company's ten-digit number, and other companies that the name could mean."""
    company = company.strip()
    if number := re.fullmatch(r"(?:CIK ?)?([0-9]{1,10})", company):
        return number[1].zfill(10), []
    rows = (await fetch(ctx, TICKERS, cache=86400)).values()  # the largest companies first
    # Capitals mean a ticker. "Ford" is the car maker, even if another company trades as FORD.
    found = [row for row in rows if row["ticker"] == company.replace(".", "-")]
    if not found:
        wanted = words(company)
        found = [r for r in rows if wanted == words(r["ticker"]) or wanted in words(r["title"])]
    if not found:
        raise NotFound(f"The SEC lists no company called {company!r}. Give its ticker or CIK.")
    names = {str(row["cik_str"]).zfill(10): row["title"] for row in found}  # one per share class
    best, *rivals = (Filer(cik=cik, name=name) for cik, name in names.items())
    return best.cik, rivals[:MOST_RIVALS]


def words(name: str) -> str:
    """Without punctuation, and with a space at each end so that only whole words match."""
    return " {} ".format(" ".join(re.findall(r"\w+", NOISE.sub("", fold(name)))))
