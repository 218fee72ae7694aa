import pytest


@pytest.fixture(autouse=True)
def instance(tools):
    tools.configure(instance="https://social.example.org")
