"""The one comparison: all that the release gave must still be given."""

import json


def losses(old, new, where=""):
    """Lists what `new` lacks or changes of `old`.

    An object may gain keys. A list keeps its length and order, and a value its type. So a probe
    gives whatever may grow as an object.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{where}/{key} is gone" for key in old if key not in new]
        pairs = [(key, old[key], new[key]) for key in old if key in new]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        gone, pairs = [], zip(range(len(old)), old, new, strict=True)
    elif type(old) is type(new) and old == new:
        return []
    else:
        return [f"{where} was {json.dumps(old)[:300]}, and is {json.dumps(new)[:300]}"]
    return gone + [loss for key, was, now in pairs for loss in losses(was, now, f"{where}/{key}")]
