"""What the tools return."""

from datetime import datetime

from pydantic import BaseModel, Field

from pegboard import Amount, Page


class Price(BaseModel):
    amount: Amount
    regular: Amount = Field(description="The price before any discount.")
    currency: str


class Game(BaseModel):
    id: str
    name: str
    price: Price | None = Field(description="None if it is free, unreleased or not on sale.")
    platforms: list[str]
    metascore: int | None = Field(description="Critics' score, out of 100.")
    url: str


class Games(BaseModel):
    country: str
    games: list[Game]


class GameDetails(Game):
    country: str
    free: bool
    description: str
    developers: list[str]
    genres: list[str]
    features: list[str]
    released: str | None = Field(description='As the store words it, perhaps "Coming soon".')
    other_matches: list[Game]


class Players(BaseModel):
    id: str
    name: str | None = Field(description="None if the game was given by its id.")
    players: int
    as_of: datetime
    other_matches: list[Game]


class Stream(BaseModel):
    channel: str
    title: str
    game: str | None
    viewers: int
    language: str
    started: datetime
    url: str


class Streams(Page[Stream]):
    game: str | None = Field(description="The Twitch category that was matched.")
    other_matches: list[str]
