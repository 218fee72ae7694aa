"""One figure for each period, from facts that repeat and overlap.

Each report repeats earlier periods, sometimes with new values, and a quarterly report also covers
the year so far. A fact's `fy` and `fp` describe the report and not the figure, so only dates count.
"""

import datetime as dt
from collections import defaultdict
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from pegboard import NotFound, did_you_mean, fold
from pegboard_sec.models import Fact

Period = Literal["annual", "quarterly"]

# Companies differ in their concepts and change them over time. The broadest comes first.
METRICS = {
    "revenue": (
        "Revenues",
        "RevenuesNetOfInterestExpense",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "RevenueFromContractWithCustomerIncludingAssessedTax",
        "SalesRevenueNet",
        "Revenue",
    ),
    "gross_profit": ("GrossProfit",),
    "operating_income": ("OperatingIncomeLoss", "ProfitLossFromOperatingActivities"),
    "net_income": ("NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent"),
    "eps": ("EarningsPerShareDiluted", "DilutedEarningsLossPerShare"),
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "CashFlowsFromUsedInOperatingActivities",
    ),
    "assets": ("Assets",),
    "liabilities": ("Liabilities",),
    "equity": ("StockholdersEquity", "EquityAttributableToOwnersOfParent"),
    "cash": ("CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"),
    "shares": ("EntityCommonStockSharesOutstanding",),
}
ANNUAL_FORMS = ("10-K", "20-F", "40-F")
# Proxy statements repeat some figures too, but are not financial statements.
FORMS = (*ANNUAL_FORMS, "10-Q", "8-K", "6-K")
# Years of 52 or 53 weeks, and quarters of 12 to 17.
DAYS = {"annual": range(350, 380), "quarterly": range(80, 121)}


class Report(BaseModel):
    """One value as one filing gave it."""

    concept: str
    unit: str
    start: dt.date | None = None
    end: dt.date
    val: Decimal
    accn: str
    form: str
    filed: dt.date


def read_reports(taxonomies: dict[str, Any], metric: str) -> list[Report]:
    """Everything filed for a metric or concept in its current unit, the broadest concept first."""
    concepts = METRICS.get(fold(metric).replace(" ", "_"), (metric.strip(),))
    reports = [
        Report(concept=concept, unit=unit, **row)
        for concept in concepts
        for taxonomy in taxonomies.values()
        if concept in taxonomy
        for unit, rows in taxonomy[concept]["units"].items()
        for row in rows
        if row["form"].startswith(FORMS)
    ]
    if not reports:
        known = [concept for taxonomy in taxonomies.values() for concept in taxonomy]
        raise NotFound(
            f"The company reports no {metric!r}.{did_you_mean(metric, known)} "
            f"Try a concept's exact name, or one of {', '.join(METRICS)}."
        )
    # A foreign company may add dollars for its latest year; its own currency has more figures.
    latest = max(reports, key=lambda report: report.end)
    units = [report.unit for report in reports if report.accn == latest.accn]
    unit = max(units, key=units.count)
    return [report for report in reports if report.unit == unit]


def one_per_period(reports: list[Report], period: Period) -> list[Fact]:
    """The latest word on each year or quarter, newest first, with no two overlapping."""
    by_dates = defaultdict(list)
    for report in reports:
        if not report.start or (report.end - report.start).days in DAYS[period]:
            by_dates[report.start, report.end].append(report)
    facts = [latest_word(versions) for versions in by_dates.values()]
    if period == "annual":
        ends = year_ends(reports)
        facts = [fact for fact in facts if fact.end in ends]

    kept: list[Fact] = []
    for fact in sorted(facts, key=lambda fact: (fact.end, fact.filed), reverse=True):
        if not kept or fact.end <= (kept[-1].start or kept[-1].end):
            kept.append(fact)
    return kept


def year_ends(reports: list[Report]) -> set[dt.date]:
    """The days on which fiscal years end. Twelve months to any other day are a trailing year."""
    annual = [report for report in reports if report.form.startswith(ANNUAL_FORMS)]
    # An annual report may hold balances from within the year, so only its last one counts.
    balance_days = {r.accn: r.end for r in sorted(annual, key=lambda r: r.end) if not r.start}
    years = {r.end for r in annual if r.start and (r.end - r.start).days in DAYS["annual"]}
    return years | set(balance_days.values())


def latest_word(versions: list[Report]) -> Fact:
    # Within one filing `max` keeps the first, which is the broadest concept.
    latest = max(versions, key=lambda report: (report.filed, report.accn))
    first = min((r for r in versions if r.concept == latest.concept), key=lambda r: r.filed)
    return Fact(
        start=latest.start,
        end=latest.end,
        value=latest.val,
        first_reported=first.val if first.val != latest.val else None,
        concept=latest.concept,
        form=latest.form,
        filed=latest.filed,
    )
