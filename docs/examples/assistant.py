"""An assistant for several users. A call that waits for approval survives a restart.

Run it with: uvicorn assistant:app
Each user has a folder in ./users, with a file `token` (their password here) and a folder `notes`.
"""

import secrets
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Body, Depends, FastAPI, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelMessagesTypeAdapter

from pegboard import Board
from pegboard.adapters.pydantic_ai import toolset

board = Board(["files", "time", "weather"])
agent = Agent("openai-chat:gpt-5", output_type=[str, DeferredToolRequests])


@asynccontextmanager
async def lifespan(app: FastAPI):
    async with board:
        yield


app = FastAPI(lifespan=lifespan)


def signed_in(given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> Path:
    for token in Path("users").glob("*/token"):
        if secrets.compare_digest(token.read_bytes().strip(), given.credentials.encode()):
            return token.parent
    raise HTTPException(401)


Home = Annotated[Path, Depends(signed_in)]


@app.post("/chat")
async def chat(home: Home, text: Annotated[str, Body(embed=True)]):
    return await take_turn(home, user_prompt=text)


@app.post("/answers")
async def answers(home: Home, approvals: dict[str, bool]):
    paused = home / "paused.json"
    if not paused.exists():
        raise HTTPException(404, "Nothing is waiting for your answer.")
    history = ModelMessagesTypeAdapter.validate_json(paused.read_bytes())
    paused.unlink()  # first, so that an answer sent twice acts once
    results = DeferredToolResults(approvals=approvals)
    return await take_turn(home, message_history=history, deferred_tool_results=results)


async def take_turn(home: Path, **turn):
    tools = toolset(board.for_user(home.name, roots=[home / "notes"]))
    run = await agent.run(toolsets=[tools], **turn)
    if isinstance(run.output, str):
        return {"answer": run.output}
    (home / "paused.json").write_bytes(run.all_messages_json())
    return {"questions": {id: asked["question"] for id, asked in run.output.metadata.items()}}
