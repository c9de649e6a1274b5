"""How the forms of an English word start. Text is not split into words, so only the query can be stemmed."""

from __future__ import annotations

from os.path import commonprefix

import Stemmer

SHORTEST_STEM = 3
"""Anything shorter starts too many words, and must stand alone."""
TELLING_START = 4
"""So many letters seldom start an unrelated word, as the `sav` of `save` does."""

_STEMMER = Stemmer.Stemmer("english")
_IRREGULAR = """
    become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
    choose:chose:chosen come:came draw:drew drink:drank drive:drove eat:ate fall:fell feel:felt fight:fought
    find:found fly:flew:flown forget:forgot:forgotten freeze:froze:frozen give:gave grow:grew hang:hung
    hide:hid:hidden hold:held keep:kept know:knew lose:lost meet:met pay:paid rebuild:rebuilt
    rewrite:rewrote:rewritten ride:rode run:ran see:saw sell:sold send:sent sing:sang:sung sleep:slept
    speak:spoke:spoken spend:spent steal:stole:stolen swim:swam take:took teach:taught think:thought throw:threw
    understand:understood wear:wore:worn win:won write:wrote:written
    foot:feet index:indices man:men mouse:mice tooth:teeth woman:women
"""
"""Each word, and those of its forms that start otherwise. "What did I buy?" is answered by "I bought".

A form that is typed stands only for itself: it is rarer than its word, and so says more.
"""
_FAMILIES = [family.split(":") for family in _IRREGULAR.split()]
_ODD_FORMS = {_STEMMER.stemWord(base): forms for base, *forms in _FAMILIES}


def starts_of(word: str) -> list[str]:
    """For a word in lower case. The plainest comes first, and one that ends in a space is a whole word."""
    stem = _STEMMER.stemWord(word)
    starts = _regular_starts(word, stem)
    return starts + [f"{form} " for form in _ODD_FORMS.get(stem, ()) if not form.startswith(tuple(starts))]


def _regular_starts(word: str, stem: str) -> list[str]:
    """A last `e` or `y` changes between forms, and the stemmer writes that `y` as `i`."""
    root = stem[:-1]
    if len(stem) >= SHORTEST_STEM and word.startswith(root):
        if stem.endswith(("e", "i")) and len(root) >= TELLING_START:
            return [root]
        if stem.endswith("e") and not root.endswith(("e", "i")):
            return [stem, root + "ing"]
        if stem.endswith("i") and word.startswith((root + "y", root + "ie")):
            return [root + "y", root + "ie" if len(root) < SHORTEST_STEM else stem]
    start = commonprefix([word, stem])  # noqa: RUF071
    return [start if len(start) >= SHORTEST_STEM else word]
