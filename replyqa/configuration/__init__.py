"""An agent's settings as one document: TOML files, presets and versions."""
