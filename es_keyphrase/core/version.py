"""The release that is running."""

from importlib.metadata import PackageNotFoundError, version


def release() -> str:
    try:
        return version("es-keyphrase")
    except PackageNotFoundError:  # a checkout that is run without being installed
        return "0+uninstalled"
