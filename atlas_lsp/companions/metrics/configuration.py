"""Reads how a run was set up to search."""

from atlas_lsp.companions.metrics.files import LogError, Run, read_log
from atlas_lsp.companions.metrics.results import SearchConfiguration
from atlas_lsp.text.values import Json

_DEEPEST = 100  # Much deeper, and copying or masking a result would overflow the stack.


def read_configuration(run: Run) -> SearchConfiguration:
    """A run's settings. A provider's own override those that stand beside its folder."""
    recorded: Json = {}
    blocked = None
    for folder in run.folders:
        if settings := read_log(folder, "run_config.json"):
            known = settings.fields.keys() & SearchConfiguration.__dataclass_fields__
            recorded |= {key: _with_tuples(settings.get(key), settings.path) for key in known}
            interventions = settings.part("interventions")
            if interventions.get("blocked_tactics") is not None:
                blocked = tuple(interventions.list_of("blocked_tactics", str))
    recorded["blocked_tactics"] = blocked
    if run.provider:
        recorded["provider"] = run.provider
    return SearchConfiguration(**{key: one for key, one in recorded.items() if one is not None})


def _with_tuples(value: object, path: str, depth: int = 0) -> object:
    """A JSON value with tuples for its lists, as every result has them."""
    if depth > _DEEPEST:
        raise LogError(path, f"a setting is nested more than {_DEEPEST} levels deep")
    if isinstance(value, dict):
        return {key: _with_tuples(one, path, depth + 1) for key, one in value.items()}
    if isinstance(value, list):
        return tuple(_with_tuples(one, path, depth + 1) for one in value)
    return value
