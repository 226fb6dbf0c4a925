"""Every command in the README and the guides does what the page says."""

import re
import shutil

import pytest
from PIL import Image

from support.needs import REPOSITORY
from support.release import git
from support.walkthrough import Walkthrough, is_drawn

README = REPOSITORY / "README.md"
GUIDES = sorted((REPOSITORY / "docs" / "guides").glob("*.md"))
INSTALL = re.search(r"^uv tool install .*", README.read_text("utf-8"), re.MULTILINE)[0]


@pytest.fixture
def follow(tmp_path, released, browser, display):
    """Installs glslpack as the README says, follows a page, and returns the pictures it made."""

    def follow(page, folder):
        reader = Walkthrough(tmp_path, folder, released, browser, display)
        reader.shell.run(f"cd PATH/TO/glslpack && {INSTALL}")
        reader.follow(page)
        return [Image.open(path).copy() for path in folder.glob("*.png")]

    return follow


def test_the_readme(tmp_path, released, follow):
    git(tmp_path, "clone", "--quiet", released, "clone")
    (picture,) = follow(README, tmp_path / "clone")
    assert is_drawn(picture)
    git(tmp_path / "clone", "diff", "--exit-code")


def test_the_readmes_test_command_is_the_one_that_ci_runs():
    commands = re.search(r"To run the tests: `(.*)`", README.read_text("utf-8"))[1].split(" && ")
    assert all(command in (REPOSITORY / ".ci" / "run").read_text() for command in commands)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide(tmp_path, released, follow, guide):
    folder = shutil.copytree(released / "examples" / guide.stem, tmp_path / guide.stem)
    pictures = follow(guide, folder)
    assert bool(pictures) == (guide.stem != "vulkan")
    assert all(map(is_drawn, pictures))
    assert (folder / ".github" / "workflows" / "shaders.yml").exists()


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guides_system_packages_are_those_that_the_tests_run_with(guide):
    wanted = " ".join(re.findall(r"apt-get install -y (.*)", guide.read_text("utf-8"))).split()
    assert {*wanted} <= {*re.findall(r"[\w-]+", (REPOSITORY / "setup.sh").read_text())}
