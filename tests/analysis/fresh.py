"""What a fresh analysis gives, which an incremental one must equal."""

from functools import lru_cache

from tests.support.memory import everything_in, snapshot_of


@lru_cache(maxsize=256)  # Random edits often lead back to texts that were seen before.
def fresh(*named_texts):
    return everything_in(snapshot_of(dict(named_texts)))
