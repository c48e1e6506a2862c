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
_POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tests</groupId><artifactId>tests</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.elasticsearch.distribution.integ-test-zip</groupId>
    <artifactId>elasticsearch</artifactId><version>{version}</version><type>zip</type>
  </dependency></dependencies>
</project>"""


def _cached(name, fill, cache=None):
    """Return the cache's folder `name`, which `fill(folder)` makes if it is not there."""
    cache = cache or user_cache_path("es-keyphrase-tests")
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
        said = done.stdout + done.stderr
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{said[-2000:]}")
    return done.stdout


def api_model(version):
    """Return the path of Elastic's API model, which npm's @elastic/request-converter holds."""

    def fill(folder):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = os.environ.get("PATH", os.defpath)
            if not shutil.which("npm"):
                path = f"{_from_conda_forge('nodejs') / 'bin'}{os.pathsep}{path}"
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


def _from_conda_forge(package, cache=None):
    """Return a prefix that holds the package, which may be written with a version."""
    import rattler

    async def fetch(folder):
        gateway = rattler.Gateway(cache_dir=folder.parent / "repodata")
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(
            ["conda-forge"], [package], gateway=gateway, virtual_packages=virtual
        )
        packages = folder.parent / "packages"
        await rattler.install(records, folder, cache_dir=packages, show_progress=False)

    def fill(folder):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, fetch(folder)).result()

    return _cached(package.replace("=", "-"), fill, cache)


def path_with(*programs):
    """Return a PATH that holds the programs: the machine's own, else conda-forge's."""
    fetched = [str(_from_conda_forge(it) / "bin") for it in programs if not shutil.which(it)]
    return os.pathsep.join([os.environ.get("PATH", os.defpath), *fetched])


def jdk():
    """Return the home of a JDK that runs Elasticsearch 8 and 9."""
    # Root runs servers as `nobody`, who cannot enter root's own cache.
    cache = Path("/var/cache/es-keyphrase-tests") if os.geteuid() == 0 else None
    return _from_conda_forge("openjdk=21", cache) / "lib/jvm"


def elasticsearch(version, folder):
    """Unpack Elastic's minimal distribution, which Maven fetches and keeps. Return its home.

    `version` is a whole one, or a major one for its newest release.
    """
    wanted = version if "." in version else f"[{version}.0.0,{version}.9999]"
    (folder / "pom.xml").write_text(_POM.format(version=wanted))
    _call("mvn", "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=.", cwd=folder)
    (archive,) = folder.glob("elasticsearch-*.zip")
    shutil.unpack_archive(archive, folder)
    archive.unlink()
    return archive.with_suffix("")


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
