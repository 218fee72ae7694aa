import pytest


@pytest.fixture
def put(tools):
    """Writes a file into the granted folder, and returns its path."""

    def write(name, content):
        path = tools.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def todo(put):
    return put("todo.md", "# To do\n- [ ] Call the bank\n- [ ] TODO: book the dentist\n")
