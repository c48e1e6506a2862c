"""The wheel, the sdist and a git URL, each installed outside the checkout."""

import sys
import tarfile
import venv
from pathlib import Path

import pytest
from harness.command import run

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[1]
OUTSIDE = {"PYTHONPATH": None, "ES_KEYPHRASE_HEAP": "512m"}


def call(*command, cwd=None):
    result = run(command=command, cwd=cwd, env=OUTSIDE, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)) for path in found if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What pip is given for each way of installing."""
    folder = tmp_path_factory.mktemp("built")
    call(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "-o", folder, ROOT)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    # A repository of the files as they are now, committed or not, less those that git ignores.
    git = ("git", f"--git-dir={folder / 'repository/.git'}", f"--work-tree={ROOT}")
    call("git", "init", "-q", folder / "repository")
    call(*git, "add", "es_keyphrase", "mappings", "pyproject.toml", "README.md", cwd=ROOT)
    call(*git, "add", "LICENSE", "NOTICE", cwd=ROOT)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    call(*git, *author, "commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Snapshot")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{(folder / 'repository').as_uri()}"}


@pytest.fixture(scope="module")
def environment(tmp_path_factory, sources):
    """A new virtual environment with the declared dependencies alone, and a home of its own."""
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder, symlinks=True)
    pip(folder, "--no-compile", f"{sources['wheel']}[local]")
    yield folder
    installed(folder, "local", "stop")


def pip(folder, *args):
    call(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-q", *args)


def installed(folder, *args):
    env = {**OUTSIDE, "ES_KEYPHRASE_HOME": folder / "home"}
    return run(*args, command=[folder / "bin/es-keyphrase"], cwd=folder, env=env)


@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_an_install_carries_every_file(environment, sources, way):
    pip(environment, "--force-reinstall", "--no-deps", sources[way])

    (package,) = environment.glob("lib/*/site-packages/es_keyphrase")
    mappings = {f"mappings/{name}" for name in files_in(ROOT / "mappings")}
    assert files_in(package) == files_in(ROOT / "es_keyphrase") | mappings
    assert {"py.typed", "sample/letters.jsonl", "text/stop_words/greek.txt"} <= files_in(package)
    (about,) = package.parent.glob("es_keyphrase-*.dist-info")
    assert {"licenses/LICENSE", "licenses/NOTICE"} <= files_in(about)


def test_an_install_runs_the_demo_on_its_own_node(environment):
    demo = installed(environment, "demo")
    assert demo.returncode == 0, demo.stderr
    (answer,) = installed(environment, "classify", "letters", "οξεία παγκρεατίτιδα", "--json").rows
    assert answer["labels"][0]["label"] == "577.0"


def test_serve_without_its_extra_names_the_extra(environment, mock_server):
    result = installed(environment, "serve", "--url", mock_server.url)
    assert result.returncode == 1 and "web" in result.stderr and "Traceback" not in result.stderr


def test_the_sdist_holds_the_project_and_nothing_that_lies_beside_it(sources):
    with tarfile.open(sources["sdist"]) as archive:
        tops = {name.split("/")[1] for name in archive.getnames()}
    folders = {".ci", "benchmarks", "docker", "docs", "es_keyphrase", "mappings", "tests"}
    texts = {"LICENSE", "NOTICE", "README.md", "pyproject.toml", "PKG-INFO"}
    assert folders | texts <= tops <= folders | texts | {"CHANGELOG.md", ".gitignore"}
