"""What the tests need besides Python packages. Each is fetched once into a cache, without root."""

import asyncio
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def _cached(name, fill):
    """Return the cache's folder `name`, which `fill(folder)` makes if it is not there."""
    cache = user_cache_path("es-keyphrase-tests")
    try:
        cache.mkdir(parents=True, exist_ok=True)
    except OSError:
        cache = Path(__file__).parents[2] / ".pytest_cache/tools"
        cache.mkdir(parents=True, exist_ok=True)
    if not (cache / name).exists():
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            folder = Path(draft, name)
            folder.mkdir()
            fill(folder)
            if not (cache / name).exists():
                folder.rename(cache / name)
    return cache / name


def _call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def api_model(version):
    """Return the path of Elastic's API model, which npm's @elastic/request-converter holds."""

    def fill(folder):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = os.environ.get("PATH", os.defpath)
            if not shutil.which("npm"):
                path = f"{_cached('nodejs', _install_nodejs) / 'bin'}{os.pathsep}{path}"
            _call(
                *("npm", "pack", "--cache", scratch, f"@elastic/request-converter@{version}"),
                cwd=scratch,
                env={**os.environ, "PATH": path},
            )
            (package,) = Path(scratch).glob("*.tgz")
            with tarfile.open(package) as archive:
                model = archive.extractfile("package/dist/schema.json").read()
        (folder / "schema.json").write_bytes(model)

    return _cached(f"api-model-{version}", fill) / "schema.json"


def _install_nodejs(folder):
    import rattler

    async def fetch(cache):
        records = await rattler.solve(
            ["conda-forge"],
            ["nodejs"],
            gateway=rattler.Gateway(cache_dir=cache / "repodata"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=cache / "packages", show_progress=False)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, fetch(folder.parent)).result()


def chromium():
    """Return the path of a Chromium: the machine's own, else Debian's, else Playwright's."""
    if named := os.environ.get("ES_KEYPHRASE_TEST_CHROMIUM"):
        return named
    for name in _BROWSERS:
        if found := shutil.which(name):
            return found
    if sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian":
        return str(_cached("chromium", _unpack_chromium) / "chromium")
    _call(sys.executable, "-m", "playwright", "install", "chromium")
    where = "with sync_playwright() as p: print(p.chromium.executable_path)"
    return _call(sys.executable, "-c", f"from playwright.sync_api import *\n{where}").strip()


def _unpack_chromium(folder):
    """Unpack Debian's Chromium, a font and the libraries that this machine lacks, as any user."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
        apt += ["-oDebug::NoLocking=1"]
        _call(*apt, "update")
        wanted = ("chromium", "chromium-common", "fonts-dejavu-core")
        _call(*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *wanted)
        for package in Path(scratch, "archives").glob("*.deb"):
            _call("dpkg-deb", "--extract", package, folder)
    (folder / "fonts.conf").write_text(
        '<fontconfig><dir prefix="relative">usr/share/fonts</dir>'
        '<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>'
    )
    (folder / "chromium").write_text(
        "#!/bin/sh\n"
        'here=$(dirname "$0")\n'
        'lib="lib/$(uname -m)-linux-gnu"\n'
        'export LD_LIBRARY_PATH="$here/usr/$lib:$here/usr/$lib/pulseaudio:$here/$lib"\n'
        'export FONTCONFIG_FILE="$here/fonts.conf"\n'
        'exec "$here/usr/lib/chromium/chromium" "$@"\n'
    )
    (folder / "chromium").chmod(0o755)
