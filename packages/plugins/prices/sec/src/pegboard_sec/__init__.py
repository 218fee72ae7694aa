"""Companies, filings and reported figures from the SEC's EDGAR."""

from typing import Annotated, Any

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    NotFound,
    Page,
    Plugin,
    Table,
    cursor_number,
)
from pegboard_sec.edgar import fetch, find_cik
from pegboard_sec.facts import Period, one_per_period, read_reports
from pegboard_sec.models import Company, Config, Facts, Filing, Filings

plugin = Plugin(
    "sec",
    title="SEC filings",
    category="prices",
    icon="🗂️",
    keywords=["edgar", "public company", "annual report", "fundamentals", "financial statements"],
    evidence="recorded replies",
    config=Config,
    base_url="https://data.sec.gov",
    network=["www.sec.gov"],
    pace="5/second",  # for each of two hosts, which share the SEC's limit of ten
    instructions="Fiscal years differ from calendar years, so give a figure's dates and unit. "
    "Pass on the notes that come with figures. To read a filing, fetch its url.",
)

Name = Annotated[str, Field(min_length=1, max_length=200)]
ADDRESS = ("street1", "street2", "city", "stateOrCountryDescription", "zipCode")


@plugin.tool(
    title="Company profile",
    keywords=["cik", "headquarters", "incorporated", "fiscal year", "former name"],
    examples=[{"company": "AAPL"}],
    view=Card("name"),
)
async def sec_company(ctx: Context[Config], company: Name) -> Company:
    """Who a company is in the SEC's records: its tickers, industry, address and earlier names.

    Args:
        company: A ticker in capitals, a name or a CIK number.
    """
    cik, rivals = await find_cik(ctx, company)
    record = await fetch(ctx, f"/submissions/CIK{cik}.json")
    office, year_end = record["addresses"]["business"], record["fiscalYearEnd"]
    return Company(
        cik=cik,
        name=record["name"],
        other_matches=rivals,
        tickers=record["tickers"],
        exchanges=sorted(set(filter(None, record["exchanges"]))),
        industry=record["sicDescription"] or None,
        incorporated_in=record["stateOfIncorporationDescription"] or None,
        fiscal_year_end=f"{year_end[:2]}-{year_end[2:]}" if year_end else None,
        address=", ".join(office[part] for part in ADDRESS if office[part]) or None,
        former_names=[former["name"] for former in record["formerNames"]],
    )


@plugin.tool(
    title="Company filings",
    keywords=[
        "10-k",
        "10-q",
        "8-k",
        "insider trades",
        "proxy statement",
        "prospectus",
        "13f",
        "quarterly report",
        "ipo",
        "s-1",
    ],
    examples=[{"company": "AAPL", "forms": ["10-K"]}],
    view=Table("items", ["filed", "form", "period", "url"]),
)
async def sec_filings(
    ctx: Context[Config],
    company: Name,
    forms: Annotated[list[str], Field(max_length=20)] | None = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> Filings:
    """A company's annual reports and other SEC filings, newest first, with links.

    A page may be short or empty though next_cursor leads to older filings.

    Args:
        company: A ticker in capitals, a name or a CIK number.
        forms: Only these forms and their amendments, such as "10-K", "8-K" or "4". All by default.
    """
    cik, rivals = await find_cik(ctx, company)
    record = await fetch(ctx, f"/submissions/CIK{cik}.json")
    # The latest filings come with the record, and earlier ones in further files.
    older = sorted(record["filings"]["files"], key=lambda file: file["filingTo"], reverse=True)
    part_text, _, offset = (cursor or "").partition(":")
    if (part := cursor_number(part_text)) > len(older):
        raise InvalidArguments("The cursor is past the end. Start again without it.")
    columns = record["filings"]["recent"]
    if part:
        columns = await fetch(ctx, f"/submissions/{older[part - 1]['name']}")

    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if wanted := {form.strip().upper() for form in forms or ()}:
        rows = [row for row in rows if wanted & {row["form"], row["form"].removesuffix("/A")}]
    page = Page.of([to_filing(cik, row) for row in rows], limit, offset)
    next_part = f"{part + 1}:0" if part < len(older) else None
    return Filings(
        cik=cik,
        name=record["name"],
        other_matches=rivals,
        items=page.items,
        next_cursor=f"{part}:{page.next_cursor}" if page.next_cursor else next_part,
    )


@plugin.tool(
    title="Company financials",
    keywords=[
        "earnings",
        "sales",
        "balance sheet",
        "income statement",
        "eps",
        "cash flow",
        "shares outstanding",
        "net income",
        "fundamentals",
    ],
    examples=[{"company": "AAPL", "metric": "revenue"}],
    view=Table("items", ["start", "end", "value", "first_reported", "form"]),
)
async def sec_facts(
    ctx: Context[Config],
    company: Name,
    metric: Name = "revenue",
    period: Period = "annual",
    limit: Limit = 8,
    cursor: Cursor = None,
) -> Facts:
    """A company's reported revenue, profit or other figure by year or quarter, newest first.

    Args:
        company: A ticker in capitals, a name or a CIK number.
        metric: revenue, gross_profit, operating_income, net_income, eps (diluted),
            operating_cash_flow, assets, liabilities, equity, cash or shares; or an XBRL concept,
            such as "ResearchAndDevelopmentExpense".
        period: Fiscal years or single quarters.
    """
    cik, rivals = await find_cik(ctx, company)
    record = await fetch(ctx, f"/api/xbrl/companyfacts/CIK{cik}.json")
    reports = read_reports(record["facts"], metric)
    if not (facts := one_per_period(reports, period)):
        raise NotFound(f"{record['entityName']} has no {period} {metric}. Try the other period.")
    unit, notes = reports[0].unit, []
    if period == "quarterly" and facts[0].start:
        notes.append(
            "Quarters that were filed only within a longer period, as the fourth usually is, are "
            "missing. Check the dates before adding these up or calling one the latest."
        )
    if "shares" in unit:
        notes.append("Figures filed before a stock split are not adjusted for it.")
    return Facts.of(
        facts,
        limit,
        cursor,
        cik=cik,
        name=record["entityName"],
        other_matches=rivals,
        unit=unit,
        notes=notes,
    )


def to_filing(cik: str, row: dict[str, Any]) -> Filing:
    accession = row["accessionNumber"]
    document = row["primaryDocument"] or f"{accession}.txt"
    folder = f"https://www.sec.gov/Archives/edgar/data/{int(cik)}/{accession.replace('-', '')}"
    return Filing(
        form=row["form"],
        filed=row["filingDate"],
        period=row["reportDate"] or None,
        description=row["primaryDocDescription"] or None,
        items=row["items"] or None,
        url=f"{folder}/{document}",
    )
