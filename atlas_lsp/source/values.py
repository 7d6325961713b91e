"""Decoded JSON values."""

from typing import Any

Json = dict[str, Any]
