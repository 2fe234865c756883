"""Scene files and the lantern script's settings. Installed as `pyshadow.config`."""
