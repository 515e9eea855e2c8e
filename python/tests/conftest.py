"""The tests need the `kauri` program in KAURI_PROGRAM or on the path. KAURI_TEST_TABLES may name larger tables."""

import json
import os
import subprocess

import pytest

import kauri_solver as kauri


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    return kauri.build(seeds=1, tables=os.environ.get("KAURI_TEST_TABLES") or tmp_path_factory.mktemp("tables"))


@pytest.fixture
def solver(tables):
    return kauri.Solver(tables, hash_bytes=16 << 20)


@pytest.fixture
def program(tables):
    def run(*args, stdin=""):
        command = [os.environ.get("KAURI_PROGRAM", "kauri"), *args, "--json", "--tables", tables.directory]
        output = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    return run
