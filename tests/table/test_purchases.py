"""Logs in the layouts that shops and payment services export, with their totals worked out by hand."""

import numpy as np
import polars as pl
import pytest

from somlab.errors import InputError
from somlab.table import rfm


def summed(*lines, **options):
    """Each customer's frequency and money."""
    frame = rfm("\n".join(lines).encode(), **options).frame
    return {row[0]: row[2:4] for row in frame.rows()}


def test_numbers_that_only_sound_like_money_are_passed_over():
    assert summed(
        "SalesOrderNumber,SalesOrderLineNumber,Sales Rep,Total Weight,OrderDate,CustomerName,Quantity,UnitPrice",
        "S7,1,4,2.5,2023-05-02,Ida,3,20.5",
        "S7,2,4,1.5,2023-05-02,Ida,1,7",
        "S8,1,9,0.5,2023-05-02,Ida,2,1.25",
    ) == {"Ida": (2, 71)}


def test_names_in_capitals_are_taken_apart():
    header = "ORDERNUMBER,QUANTITYORDERED,PRICEEACH,ORDERDATE,CUSTOMERNAME,CITY"
    assert summed(header, "1,2,4.5,2023-05-02,Ida,Oslo", "2,1,3,2023-05-02,Ida,Oslo") == {"Ida": (2, 12)}


def test_a_shop_that_gives_each_orders_total_and_status_on_its_first_line():
    lines = [
        "Name,Email,Financial Status,Paid at,Subtotal,Total,Created at,Lineitem quantity,Lineitem price,"
        "Refunded Amount,Receipt Number,Kind",
        "#1,ida@example.com,paid,2023-05-03 08:00:00,40,44,2023-05-02 09:00:00,1,10,0,,tea",
        "#1,ida@example.com,,,,,2023-05-02 09:00:00,2,15,,,cups",
        "#2,ida@example.com,voided,,90,99,2023-05-04 09:00:00,1,50,0,,tea",
        "#2,ida@example.com,,,,,2023-05-04 09:00:00,1,40,,,tea",
        "#3,max@example.com,partially_refunded,2023-05-06 08:00:00,20,22,2023-05-05 09:00:00,2,10,11,,tea",
    ]
    assert rfm("\n".join(lines).encode(), category="Kind").frame.rows() == [
        ("ida@example.com", 4, 1, 44, 4, 0.75, 0.25),
        ("max@example.com", 1, 1, 11, 1, 0, 1),
    ]


def test_currencies_are_never_added_up():
    lines = ["Customer,Date,Amount,Currency", "a,2023-05-02,30,eur", "a,2023-05-03,4000,huf"]
    with pytest.raises(InputError, match="mixes eur and huf"):
        summed(*lines)
    with pytest.raises(InputError, match="mixes"):
        summed("Customer,Date,Amount", "a,2023-05-02,$30", "a,2023-05-03,¥4000")
    assert summed(*lines, currency="") == {"a": (2, 4030)}
    converted = [",Converted Amount,Converted Currency,Amount Refunded,Converted Amount Refunded", ",30,eur,0,0"]
    converted.append(",10,eur,2000,5")
    assert summed(*map(str.__add__, lines, converted)) == {"a": (2, 35)}


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("order_status", ("Shipped", "Canceled"), (1, 12)),
        ("Status", ("succeeded", "failed"), (1, 12)),
        ("is_cancelled", ("0", "1"), (1, 12)),
        ("Cancelled at", ("", "2023-06-02"), (1, 12)),
        ("Status", ("Paid", "Refunded"), (2, 12)),
        ("Refunded", ("false", "true"), (2, 12)),
        ("Type", ("Sale", "Refund"), (1, 7)),
        ("Status", ("Not returned", "Not returned"), (2, 17)),
        ("Subscription status", ("Cancelled", "Cancelled"), (2, 17)),
    ],
)
def test_a_status_undoes_an_order(column, cells, expected):
    lines = [f"customer,date,amount,{column}", f"a,2023-05-02,12,{cells[0]}", f"a,2023-06-01,5,{cells[1]}"]
    assert summed(*lines) == {"a": expected}


def test_the_payments_status_and_the_orders_both_count():
    lines = ["a,2023-05-02,3,paid,done", "a,2023-05-03,5,failed,open", "a,2023-05-04,7,paid,cancelled"]
    assert summed("Email (Billing),date,total,payment_status,order_status", *lines) == {"a": (1, 3)}


def test_a_currency_is_told_by_its_values_under_any_name():
    lines = ["a,2023-05-02,30,PLN", "a,2023-05-03,4000,JPY"]
    with pytest.raises(InputError, match="mixes JPY and PLN"):
        summed("customer,date,amount,Waluta", *lines)
    assert summed("customer,date,amount_usd,Waluta", *lines) == {"a": (2, 4030)}


def test_a_customer_id_that_is_new_with_each_order_gives_way():
    header = "order_id,customer_id,customer_unique_id,order_date,price"
    lines = ["o1,k1,p1,2023-05-02,3", "o1,k1,p1,2023-05-02,4", "o2,k2,p1,2023-05-09,5", "o3,k3,p2,2023-05-09,6"]
    assert summed(header, *lines) == {"p1": (2, 12), "p2": (1, 6)}


def test_the_date_is_neither_the_customers_own_nor_a_later_step():
    lines = ["customer,arrived,since,placed,amount"]
    lines += ["a,2023-05-06,2020-01-01,2023-05-02,3", "a,2023-05-19,2020-01-01,2023-05-12,3"]
    assert rfm("\n".join(lines).encode()).overrides["rfm"]["date"] == "placed"


def test_a_named_column_is_read_as_what_it_is_named_for():
    lines = ["007 20230502 1 2.50", "007 20230611 3 4.25", "008 20230612 2 1.75"]
    assert summed(*lines, customer="c1", date="c2", amount="c4") == {"007": (2, 6.75), "008": (1, 1.75)}


@pytest.mark.parametrize("options", [{}, {"amount": "Betrag"}])
def test_999_is_a_price_and_no_placeholder(options):
    amounts = [*range(10, 40), *[999] * 5]
    lines = [f"a,2023-05-02,{amount}" for amount in amounts]
    assert summed("customer,date,Betrag", *lines, **options) == {"a": (1, sum(amounts))}


@pytest.mark.parametrize(
    ("column", "cell", "money"),
    [
        ("Discount", "0.25", 40),
        ("Discount", "25%", 40),
        ("Discount pct", "25", 40),
        ("Discount", "50", 30),
        ("Discount amount", "25", 25),
        ("Discount", "2.75", 47.25),
    ],
)
def test_a_discount_comes_off_the_price_where_it_has_one_reading(column, cell, money):
    customers = rfm(f"customer,date,qty,price,{column}\na,2023-05-02,2,20,{cell}\na,2023-05-03,1,10,\n".encode())
    assert customers.frame["money"].item() == money


def test_a_discount_with_two_readings_gets_a_question_and_the_model_keeps_the_answer():
    lines = ["customer,date,qty,price,Discount", "a,2023-05-02,2,20,25", "a,2023-05-03,1,10,"]
    with pytest.raises(InputError, match=r"could be percentages or money.*--discount-as"):
        summed(*lines)
    with pytest.raises(InputError, match="above 1"):
        summed(*lines, discount_as="share")
    for answer, money in [({"discount_as": "percent"}, 40), ({"discount_as": "money"}, 25), ({"discount": ""}, 50)]:
        first = rfm("\n".join(lines).encode(), **answer)
        assert first.frame["money"].item() == money
        assert summed(*lines, like=first.overrides["purchases"]) == {"a": (2, money)}


@pytest.mark.parametrize("step", [1, 10])
def test_a_discount_that_is_a_tenth_of_each_line_is_money(step):
    lines = [f"a,2023-05-02,{price},{price / 10}" for price in range(step, 10 * step, step)]
    assert summed("customer,date,price,Discount", *lines) == {"a": (1, 40.5 * step)}


def test_a_log_with_no_money_gives_recency_and_frequency():
    customers = rfm(b"member,date,Total Weight\na,2023-05-02,1.5\na,2023-05-04,2.5\n")
    assert customers.frame.rows(named=True) == [{"member": "a", "recency": 1, "frequency": 2, "tenure": 3}]


@pytest.mark.parametrize(
    ("header", "cells", "question", "answer", "money"),
    [
        ("Amount,Revenue", "5.5,80", "could be 'Amount' or 'Revenue'", {"amount": "Revenue"}, 80),
        ("Amount,Price", "2,19.5", "could be the money, or the quantity", {"quantity": "Amount"}, 39),
        ("Total,Qty,Price", "900,2,3.5", "does not add up", {"price": "Price"}, 7),
        ("x,y", "2,19.5", "which column holds the money", {"amount": "y"}, 19.5),
    ],
)
def test_two_readings_get_a_question_that_an_option_answers(header, cells, question, answer, money):
    lines = [f"customer,date,{header}", f"a,2023-05-02,{cells}"]
    with pytest.raises(InputError, match=question):
        summed(*lines)
    assert summed(*lines, **answer) == {"a": (1, money)}


@pytest.mark.parametrize("seed", range(3))
def test_every_layout_of_the_same_orders_gives_the_same_customers(seed, monkeypatch):
    if seed:  # as for a long log
        monkeypatch.setattr("somlab.table.purchases.columns._MANY_LINES", 100)
        monkeypatch.setattr("somlab.table.purchases.columns._SOME_CUSTOMERS", 10)
    rng = np.random.default_rng(seed)
    order = rng.integers(0, 120, 400)
    log = pl.DataFrame({"customer": order % 25, "order_id": order, "qty": rng.integers(1, 6, 400)})
    log = log.with_columns(
        date=pl.date(2023, 1, 1) + pl.duration(days="order_id"), price=rng.choice([2.3, 7.1, 19], 400)
    )
    line = (pl.col("qty") * pl.col("price")).round(2)
    total = line.sum().over("order_id")
    expected = dict(log.group_by(pl.col("customer").cast(pl.String)).agg(line.sum()).rows())
    bare = ["customer", "order_id", "date"]
    layouts = [
        log,
        log.with_columns(amount=line),
        log.with_columns(amount=total),
        log.with_columns(price=line),
        log.with_columns(sales=line, total=line.sum().over("customer")),
        log.select(*bare, total=total),
        log.select(*bare, amount=pl.when(pl.col("order_id").is_first_distinct()).then(total)),
    ]
    for layout in layouts:
        assert dict(rfm(layout).frame["customer", "money"].rows()) == pytest.approx(expected)
    doubtful = log.select(*bare, amount=total)
    with pytest.raises(InputError, match="--amount-per"):
        rfm(doubtful)
    assert dict(rfm(doubtful, amount_per="order").frame["customer", "money"].rows()) == pytest.approx(expected)
