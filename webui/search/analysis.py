"""The terms under which a text is indexed. As a program, it answers each line of JSON texts with a line of theirs."""

import json
import sys
from itertools import chain
from operator import attrgetter

from webui.search.glossary import looked_up, spaced_senses, unspaced_senses
from webui.search.terms import run_terms, words_and_script

_TERMS, _MARKS = attrgetter("terms"), attrgetter("marks")


def index_terms(text: str) -> str:
    """The terms of the text's words in order, those of its unspaced script, and the marks of its senses."""
    spelt, script = words_and_script(text)
    words = list(map(looked_up, spelt))
    grams = run_terms(script) if script else []
    senses = chain(spaced_senses(words), unspaced_senses(script, grams) if script else ())
    marks = set().union(*map(_MARKS, senses))
    return " ".join([*filter(None, map(_TERMS, words)), *grams, *marks])


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write("\t".join(map(index_terms, json.loads(line))).encode() + b"\n")
        sys.stdout.buffer.flush()
