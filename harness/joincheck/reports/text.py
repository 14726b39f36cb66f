"""Keeps users' text from acting on a terminal or in Markdown."""

import re


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable(text))


def error_text(error: Exception) -> str:
    return "error: " + "\n       ".join(map(printable, str(error).split("\n")))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
