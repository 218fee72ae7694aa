"""Plain data that every layer shares. Importing it does not import pydantic or httpx."""
