"""`--no-skips` fails a run that skipped anything, so that CI cannot pass by lacking a program."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail if any test is skipped.")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: tests were skipped, and --no-skips is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
