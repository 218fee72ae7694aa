import math
from decimal import Decimal

import numpy_financial as npf
import pytest


@pytest.mark.parametrize(("principal", "rate", "months"), [(20000, 6, 48), (350000, 6.875, 360)])
def test_a_loan_matches_numpy_financial_and_adds_up(tools, principal, rate, months):
    data = tools.ok("quant_loan", principal=principal, rate_percent=rate, months=months)

    payment = npf.pmt(rate / 1200, months, -principal)
    assert float(data["monthly_payment"]) == round(payment, 2)
    assert float(data["total_paid"]) == pytest.approx(payment * months, rel=2e-5)
    assert sum(Decimal(year["repaid"]) for year in data["years"]) == principal
    assert (data["months"], data["years"][-1]["balance"]) == (months, "0")


def test_a_loan_without_interest(tools):
    data = tools.ok("quant_loan", principal=1000, rate_percent=0, months=3)
    assert (data["monthly_payment"], data["total_paid"], data["months"]) == ("333.33", "1000", 3)


def test_overpaying_shortens_a_loan(tools):
    data = tools.ok("quant_loan", principal=200000, rate_percent=6, months=360, extra_monthly=300)
    assert data["monthly_payment"] == "1199.1"
    assert data["months"] == math.ceil(npf.nper(0.005, -1499.1, 200000))


def test_savings_with_deposits(tools):
    data = tools.ok("quant_compound", initial=10000, rate_percent=5, years=10, monthly_deposit=200)
    expected = npf.fv(1.05 ** (1 / 12) - 1, 120, -200, -10000)
    assert (float(data["final_balance"]), data["paid_in"]) == (round(expected, 2), "34000")


@pytest.mark.parametrize(
    ("compounding", "rate", "balance"),
    [
        ("yearly", 12, "1120"),
        ("monthly", 12, "1126.83"),
        ("daily", 12, "1127.47"),
        ("yearly", -10, "900"),
    ],
)
def test_compounding(tools, compounding, rate, balance):
    data = tools.ok(
        "quant_compound", initial=1000, rate_percent=rate, years=1, compounding=compounding
    )
    assert data["final_balance"] == balance


def test_half_a_cent_of_interest_rounds_up(tools):
    data = tools.ok("quant_loan", principal=1506, rate_percent=7, months=1)  # exactly 8.785
    assert data["total_interest"] == "8.79"
