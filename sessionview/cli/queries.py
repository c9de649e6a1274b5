"""The arguments of the commands that take a query."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from sessionview.query import FILTERS, SCOPES, Query


def add_query(parser: ArgumentParser) -> None:
    filters = " ".join(f"{name}:" for name in FILTERS)
    parser.add_argument("query", nargs="*", metavar="QUERY", help=f'words and "phrases"; filters: {filters}')
    parser.add_argument("--in", dest="scope", choices=SCOPES, default="prompts", help="where to look")


def query_of(args: Namespace) -> Query:
    """Words after `--` belong to it, whatever they start with."""
    return Query.parse(" ".join([*args.query, *args.extra]))


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
