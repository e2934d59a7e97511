"""SQLite, DuckDB and a PostgreSQL server of the tests' own, behind one function."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from glob import glob

import pytest


class Database:
    def __init__(self, name, run):
        self.name, self.run = name, run

    def answers(self, expression, types, rows):
        """The expression's value for each row of a table whose columns have these types."""
        columns = ", ".join('"{}" {}'.format(name.replace('"', '""'), type) for name, type in types.items())
        self.run("DROP TABLE IF EXISTS t")
        self.run(f"CREATE TABLE t (place INTEGER, {columns})")
        values = (", ".join(map(_literal, [at, *(row[name] for name in types)])) for at, row in enumerate(rows))
        self.run(f"INSERT INTO t VALUES ({'), ('.join(values)})")
        return [value for (value,) in self.run(f"SELECT {expression} FROM t ORDER BY place")]


def _literal(cell):
    if cell is None or isinstance(cell, bool):
        return "NULL" if cell is None else str(cell).upper()
    return "'" + str(cell).replace("'", "''") + "'"


@contextmanager
def _postgresql():
    """A server with no port: it listens on a socket in a folder of its own."""
    native = pytest.importorskip("pg8000.native")
    control = shutil.which("pg_ctl") or max(glob("/usr/lib/postgresql/*/bin/pg_ctl"), default=None)
    if control is None:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*words):
            command = [control, "-D", f"{folder}/data", "-s", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, timeout=120, stdout=subprocess.DEVNULL)

        pg_ctl("initdb", "-o", "-U tests -A trust -E UTF8 --no-locale --no-sync")
        pg_ctl("start", "-w", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses= -p 5432 -F")
        try:
            with closing(native.Connection("tests", unix_sock=f"{folder}/.s.PGSQL.5432", database="postgres")) as db:
                db.run("SET statement_timeout = '60s'")
                yield db
        finally:
            pg_ctl("stop", "-m", "immediate")


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def database(request):
    """In DuckDB and PostgreSQL the time zone is not UTC, and there is an enum called `weather`."""
    if request.param == "sqlite":
        with closing(sqlite3.connect(":memory:")) as connection:
            yield Database("sqlite", lambda sql: connection.execute(sql).fetchall())
        return
    if request.param == "duckdb":
        options = {"autoinstall_known_extensions": False, "threads": 1}
        opened = closing(pytest.importorskip("duckdb").connect(config=options))
    else:
        opened = _postgresql()
    with opened as connection:
        run = connection.run if request.param == "postgresql" else lambda sql: connection.execute(sql).fetchall()
        run("SET TIME ZONE 'Asia/Tokyo'")
        run("CREATE TYPE weather AS ENUM ('sunny', 'Rainy', 'fog')")
        yield Database(request.param, run)
