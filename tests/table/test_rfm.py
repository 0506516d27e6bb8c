import datetime

import numpy as np
import pandas as pd
import pytest

from somlab.errors import InputError
from somlab.notes import Importance
from somlab.table import read_table
from somlab.table.preparation import Preparation
from somlab.table.purchases import guess_log_columns, looks_like_log
from somlab.table.purchases.measures import SHARE_LEVELS
from somlab.table.rfm import customers_like, rfm

LOG = b"""InvoiceNo,Aisle,Quantity,InvoiceDate,UnitPrice,CustomerID
1001,tea,2,2024-03-01 09:00:00,5.0,007
1001,cups,1,2024-03-01 09:01:00,10.0,007
1002,tea,1,2024-03-05 23:59:00,4.0,012
1003,tea,4,2024-03-08 10:00:00,5.0,007
C1004,cups,-1,2024-03-09 10:00:00,10.0,007
C1005,cups,-2,2024-03-09 11:00:00,3.0,030
1006,tea,9,2024-03-10 12:00:00,5.0,
"""


def test_a_log_worked_by_hand():
    customers = rfm(LOG, category="Aisle")
    assert customers.frame.columns == [
        "CustomerID",
        "recency",
        "frequency",
        "money",
        "tenure",
        "share tea",
        "share cups",
    ]
    assert customers.frame.rows() == [
        ("007", 3, 2, 30.0, 10, 0.75, 0.25),
        ("012", 6, 1, 4.0, 6, 1.0, 0.0),
        ("030", None, 0, -6.0, None, None, None),
    ]
    notes = " ".join(customers.notes)
    for fact in (
        "without a customer. That is 45 in",
        "Returns: 2 lines",
        "That is 16 in",
        "1 customer with returns only",
    ):
        assert fact in notes
    assert Preparation.fit(customers).id == "CustomerID"


def test_as_of_leaves_out_what_came_later_and_says_so():
    customers = rfm(LOG, as_of="2024-03-05")
    assert customers.frame.rows() == [("007", 4, 1, 20.0, 4), ("012", 0, 1, 4.0, 0)]
    assert "Left out: 4 lines after 2024-03-05." in customers.notes


def test_without_invoices_purchases_are_told_by_their_time():
    assert rfm(LOG, invoice="").frame["frequency"].to_list() == [3, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    order = rng.integers(0, 400, 2000)
    log = pd.DataFrame({"order_id": order, "client": [f"c{n % 70}" for n in order], "total": rng.normal(20, 15, 2000)})
    log["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(order // 3, unit="D")
    log["aisle"] = [f"aisle {n}" for n in rng.integers(0, 30, 2000)]
    bought = log[log.total >= 0].assign(ago=(log.when.max() - log.when).dt.days + 1).groupby("client")
    expected = bought.agg(recency=("ago", "min"), frequency=("order_id", "nunique"), tenure=("ago", "max"))
    expected["money"] = log.groupby("client").total.sum()
    found = pd.DataFrame(rfm(log, category="aisle").frame.to_dict(as_series=False)).set_index("client").sort_index()
    np.testing.assert_allclose(found[expected.columns], expected, atol=1e-6)
    assert found.filter(like="share").shape[1] == SHARE_LEVELS
    np.testing.assert_allclose(found.filter(like="share").sum(axis=1), 1, atol=1e-6)


def test_lookalike_columns_are_passed_over():
    header = "Ship Date,Order Date,Customer Type,Customer ID,Order ID,Discount Amount,Unit Price,Qty,Total Price"
    table = read_table(f"{header}\n2024-01-23,2024-01-21,shop,K1,O1,1.5,2.5,3,6.0\n".encode())
    assert list(guess_log_columns(table).values()) == [
        "Customer ID",
        "Order Date",
        "Order ID",
        "Total Price",
        "Qty",
        "Unit Price",
        *[None] * 4,
    ]
    assert rfm(table).frame["money"].item() == 6
    assert rfm(table, price="Unit Price").frame["money"].item() == 6
    assert rfm(table, price="Unit Price", discount="").frame["money"].item() == 7.5


@pytest.mark.parametrize(("name", "money"), [("order_total", 42), ("amount", 72)])
def test_an_invoices_total_on_each_of_its_lines_counts_once(name, money):
    log = f"customer_id,order_id,date,{name}\nK1,1,2024-01-21,30\nK1,1,2024-01-21,30\nK1,2,2024-01-22,12\n"
    assert rfm(log.encode()).frame["money"].item() == money


def test_a_log_is_told_from_a_table_of_customers():
    assert looks_like_log(read_table(LOG))
    assert not looks_like_log(read_table(b"customer_id,joined,total\nK1,2024-01-21,5\nK2,2024-01-22,7\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": "Customer"}, "Did you mean 'CustomerID'"),
        ({"date": "Aisle"}, "should hold dates"),
        ({"price": "", "amount": "", "measures": ["order_value"]}, "has no money"),
        ({"measures": ["margin"]}, "no measure 'margin'"),
        ({"window": 0}, "whole number of days"),
        ({"history": 1.5}, "whole number of days"),
        ({"discount_as": "euros"}, "share, percent or money"),
        ({"amount": "Quantity", "quantity": "Quantity"}, "cannot be both"),
        ({"as_of": "soon"}, "not a date"),
        ({"as_of": "2020-01-01"}, "No line has a customer and a date up to 2020-01-01"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(InputError, match=message):
        rfm(LOG, **options)


YEAR = b"""customer,date,aisle,amount
Ann,2024-01-01,tea,100
Bob,2024-01-11,cups,50
Ann,2024-03-01,tea,30
Ann,2024-03-21,cups,10
Ann,2024-03-25,tea,-10
Cy,2024-03-30,tea,8
"""


def test_a_window_bounds_frequency_money_and_the_measures_but_not_tenure():
    customers = rfm(YEAR, window=30, measures=["order_value", "return_rate", "days_between"])
    assert customers.frame.rows() == [
        ("Ann", 10, 2, 30, 90, 20, 0.25, 20),
        ("Bob", 80, 0, 0, 80, None, None, None),
        ("Cy", 1, 1, 8, 1, 8, 0, None),
    ]
    assert rfm(YEAR, window=29).frame["frequency"].to_list() == [1, 0, 1]


def test_a_later_log_is_summed_up_over_as_many_days_and_the_same_categories():
    first = rfm(YEAR, category="aisle")
    settings, conventions = first.overrides["purchases"], first.conventions()
    assert customers_like(read_table(YEAR), settings, conventions).frame.equals(first.frame)
    assert customers_like(read_table(first.frame), settings, conventions).frame.equals(first.frame)
    later = customers_like(read_table(YEAR + b"Cy,2024-04-05,jam,24\n"), settings, conventions)
    assert later.frame.columns == first.frame.columns
    assert later.frame.rows() == [
        ("Ann", 16, 2, 30, 36, 0.75, 0.25),
        ("Bob", 86, 1, 50, 86, 0, 1),
        ("Cy", 1, 2, 32, 7, 0.25, 0),
    ]
    assert not any(name in str(settings) for name in ("Ann", "Bob"))


def test_a_later_log_is_measured_as_if_it_began_as_many_days_before_its_end():
    first = rfm(YEAR, window=30)
    later = rfm(YEAR + b"Cy,2024-04-29,jam,24\nAnn,2024-04-20,tea,5\n", like=first.overrides["purchases"])
    assert later.frame.rows() == [("Ann", 10, 1, 5, 60), ("Bob", 90, 0, 0, 90), ("Cy", 1, 1, 24, 31)]
    assert first.frame["tenure"].max() == 90


def test_a_window_that_the_first_log_did_not_fill_counts_no_more_days_later():
    later = rfm(YEAR + b"Ann,2024-04-20,tea,5\n", like=rfm(YEAR, window=365).overrides["purchases"])
    assert later.frame["money"][0] == 35


def test_a_log_that_is_shorter_than_the_models_raises_an_alarm():
    first = rfm(YEAR)
    cut = customers_like(read_table(YEAR), first.overrides["purchases"], first.conventions(), as_of="2024-01-31")
    assert [note.count for note in cut.remarks if note.importance == Importance.ALARM] == [31]


def test_the_recorded_call_repeats_the_result():
    first = rfm(YEAR, category="aisle", window=40, measures=["order_value"], as_of="2024-03-22")
    assert rfm(YEAR, **first.overrides["rfm"]).frame.equals(first.frame)


@pytest.mark.parametrize("options", [{}, {"as_of": "2024-03-30"}, {"as_of": "2024-04-09"}, {"window": 21}])
def test_a_saved_table_of_customers_shows_the_days_that_it_counted(options):
    log = b"customer,date,amount\n" + b"".join(
        f"c{day % 40},{datetime.date(2024, 1, 1) + datetime.timedelta(day)},{day + 1}\n".encode() for day in range(90)
    )
    first, later = rfm(log, **options), read_table(log + b"c1,2024-04-15,7\n")
    saved = read_table(first.frame.write_csv().encode()).conventions()
    assert customers_like(later, None, saved).frame.equals(rfm(later, like=first.overrides["purchases"]).frame)

    def n_alarms(customers):
        return sum(note.importance == Importance.ALARM for note in customers_like(customers, None, saved).remarks)

    assert (n_alarms(rfm(later, as_of="2024-05-01")), n_alarms(rfm(later, history=saved["history"]))) == (1, 0)


@pytest.mark.parametrize(("n_holders", "history"), [(1, 4330), (4, 4330), (5, 4321)])
def test_the_longest_tenure_is_kept_only_if_five_customers_have_it(n_holders, history):
    tenures = [4321] * n_holders + list(range(30, 4300, 100))
    customers = pd.DataFrame({"recency": range(1, len(tenures) + 1), "frequency": 2, "tenure": tenures})
    assert read_table(customers).conventions()["history"] == history
