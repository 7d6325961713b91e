"""Reads how a run was set up to search."""

from atlas_lsp.companions.metrics.files import FieldReader, Run, find, read_object
from atlas_lsp.companions.metrics.results import Configuration
from atlas_lsp.text.values import Json


def read_configuration(run: Run) -> Configuration:
    """A run's settings. A provider's own override those that stand beside its folder."""
    recorded: Json = {}
    blocked = None
    for folder in run.folders:
        if path := find(folder, "run_config.json"):
            settings, fields = read_object(path), FieldReader(path)
            recorded |= settings
            listed = fields.mapping(settings, "interventions").get("blocked_tactics")
            if listed is not None:
                blocked = fields.list_of(str, listed, "interventions.blocked_tactics")
    recorded["blocked_tactics"] = blocked
    if run.provider:
        recorded["provider"] = run.provider
    return Configuration._make(recorded.get(key) for key in Configuration._fields)
