"""Asking a language model for guesses: what it is shown, how it is called, and what its reply counts for."""

from whichnode.llm.prompts import Messages, Prompts
from whichnode.llm.server import Chat, ChatServer, Failed, Refused

__all__ = ["Chat", "ChatServer", "Failed", "Messages", "Prompts", "Refused"]
