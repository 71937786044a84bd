"""Checks that are too long for CI. They share the tests' fixtures."""

from tests.conftest import *  # noqa: F403
