"""The three engines, each as a function from a frame and a SELECT to the rows that it gives."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import polars as pl
import psycopg
import pytest

_TYPES = {pl.Boolean: "BOOLEAN", pl.Date: "DATE", pl.Datetime: "TIMESTAMP", pl.String: "TEXT"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def create(table, frame):
    def type_of(dtype):
        return _TYPES.get(dtype.base_type(), "BIGINT" if dtype.is_integer() else "DOUBLE PRECISION")

    columns = ", ".join(f"{quoted(name)} {type_of(dtype)}" for name, dtype in frame.schema.items())
    return f"CREATE TEMPORARY TABLE {quoted(table)} ({columns})"


def result(cursor):
    return [column[0] for column in cursor.description], cursor.fetchall()


def on_duckdb(table, frame, sql):
    with duckdb.connect(config={"threads": 1}) as database, tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(f"{folder}/rows.parquet")
        database.execute(f"CREATE TABLE {quoted(table)} AS FROM read_parquet(?)", [f"{folder}/rows.parquet"])
        return result(database.execute(sql))


def on_sqlite(table, frame, sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(create(table, frame))
        rows = frame.with_columns(pl.selectors.temporal().cast(pl.String)).rows()
        database.executemany(f"INSERT INTO {quoted(table)} VALUES ({', '.join('?' * frame.width)})", rows)
        return result(database.execute(sql))


@pytest.fixture(scope="session")
def on_postgres():
    """A server of its own on loopback, in a folder that is removed afterwards."""
    program = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if program is None:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]

    def run(table, frame, sql):
        with psycopg.connect(host="127.0.0.1", port=port, user="somlab", dbname="postgres") as database:
            database.execute(create(table, frame))
            with database.cursor().copy(f"COPY {quoted(table)} FROM STDIN") as copy:
                for row in frame.iter_rows():
                    copy.write_row(row)
            return result(database.execute(sql))

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            subprocess.run([program, "-s", "-D", f"{folder}/data", *arguments], user=user, cwd=folder, check=True)

        control("init", "-o", "-U somlab -A trust -E UTF8 --no-locale --no-sync")
        control("start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield run
        finally:
            control("stop", "-m", "immediate")


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def engine(request):
    """The dialect, and the function that runs it."""
    embedded = {"duckdb": on_duckdb, "sqlite": on_sqlite}
    return request.param, embedded.get(request.param) or request.getfixturevalue("on_postgres")
