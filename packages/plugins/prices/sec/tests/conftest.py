import pytest


@pytest.fixture(autouse=True)
def contact(tools):
    tools.configure(contact="ada@example.org")
