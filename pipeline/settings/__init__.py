"""What a build can be told, and how flags, TOML files and keywords come to one `Settings`."""

from pipeline.settings.catalogue import PRESETS, Settings
from pipeline.settings.resolving import resolve_settings, split_options
from pipeline.settings.running import RunOptions

__all__ = ["PRESETS", "RunOptions", "Settings", "resolve_settings", "split_options"]
