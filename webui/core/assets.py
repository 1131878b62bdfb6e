"""Where the templates, static files and bridge are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
ROOT = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

TEMPLATES = ROOT / "templates"
STATIC = ROOT / "static"
BRIDGE = ROOT / "bridge"
BUNDLE_PATCH = ROOT / "cordis.patch.yml"
