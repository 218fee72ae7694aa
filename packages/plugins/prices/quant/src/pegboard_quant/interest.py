"""Loans and savings, month by month."""

from decimal import ROUND_HALF_UP, Decimal

from pydantic import BaseModel, Field

from pegboard import EXACT, Amount

CENT = Decimal("0.01")


class LoanYear(BaseModel):
    year: int
    interest: Amount = Decimal()
    repaid: Amount = Decimal()
    balance: Amount


class Loan(BaseModel):
    """Amounts are in the currency of the principal."""

    monthly_payment: Amount = Field(description="Without any extra. The last one differs.")
    months: int = Field(description="Until it is paid off, with any extra.")
    total_interest: Amount
    total_paid: Amount
    years: list[LoanYear]


class SavingsYear(BaseModel):
    year: int
    paid_in: Amount
    balance: Amount


class Savings(BaseModel):
    """Amounts are in the currency of the deposits, before tax and inflation."""

    final_balance: Amount
    paid_in: Amount
    interest: Amount
    years: list[SavingsYear]


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP, EXACT)


def amortize(principal: Decimal, yearly_rate: Decimal, months: int, extra: Decimal) -> Loan:
    rate = yearly_rate / 12
    exact = principal * rate / (1 - (1 + rate) ** -months) if rate else principal / months
    payment = max(cents(exact), CENT)
    balance, month = principal, 0
    years: list[LoanYear] = []
    while balance:
        if month % 12 == 0:
            years.append(LoanYear(year=month // 12 + 1, balance=balance))
        month += 1
        interest = cents(balance * yearly_rate / 12)  # divided last, so a half cent is exact
        # The last payment settles what rounding to cents has left over.
        repaid = balance if month == months else min(payment + extra - interest, balance)
        balance -= repaid
        years[-1].interest += interest
        years[-1].repaid += repaid
        years[-1].balance = balance
    total_interest = sum((year.interest for year in years), Decimal())
    return Loan(
        monthly_payment=payment,
        months=month,
        total_interest=total_interest,
        total_paid=principal + total_interest,
        years=years,
    )


def grow(
    initial: Decimal, monthly: Decimal, yearly_rate: Decimal, years: int, times_a_year: int
) -> Savings:
    # The monthly growth that comes to the same over a year, however often interest is added.
    growth = (1 + yearly_rate / times_a_year) ** (Decimal(times_a_year) / 12)
    balance, rows = initial, []
    for year in range(1, years + 1):
        for _ in range(12):
            balance = balance * growth + monthly
        paid_in = initial + monthly * 12 * year
        rows.append(SavingsYear(year=year, paid_in=paid_in, balance=cents(balance)))
    last = rows[-1]
    return Savings(
        final_balance=last.balance,
        paid_in=last.paid_in,
        interest=last.balance - last.paid_in,
        years=rows,
    )
