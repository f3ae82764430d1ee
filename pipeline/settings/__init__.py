"""What a build can be told, and how flags, TOML files and keywords come to one `Settings`."""

from pipeline.settings.catalogue import PRESETS, RunOptions, Settings
from pipeline.settings.resolving import resolve_settings, split_options

__all__ = ["PRESETS", "RunOptions", "Settings", "resolve_settings", "split_options"]
