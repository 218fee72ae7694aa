import json

import httpx
import pytest


class Shop:
    """Answers each GraphQL operation by its name, and keeps the variables that it was sent."""

    def __init__(self, tools):
        self.replies, self.sent = {}, {}
        self.route = tools.http.post("/graphql.json").mock(side_effect=self._answer)

    def has(self, operation, **data):
        self.replies[operation] = {"data": data}

    def finds(self, operation, field, *nodes, more=False, **data):
        info = {"hasNextPage": more, "endCursor": "next"}
        self.has(operation, **{field: {"nodes": nodes, "pageInfo": info}}, **data)

    def _answer(self, request):
        body = json.loads(request.content)
        operation = body["query"].split()[1].partition("(")[0]
        self.sent[operation] = body["variables"]
        return httpx.Response(200, json=self.replies[operation])


@pytest.fixture
def shop(tools):
    tools.configure(shop="adas-mugs")
    return Shop(tools)
