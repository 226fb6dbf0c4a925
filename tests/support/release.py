"""A git repository of the working tree, and the release that is built from it."""

import os
import subprocess

from support.needs import REPOSITORY, need_program


def git(folder, *arguments):
    """Runs git in `folder`, without the user's own settings."""
    author = ["-c", "user.name=test", "-c", "user.email=test"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    command = [need_program("git"), "-C", folder, *author, *arguments]
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)


def commit_all(repository, work_tree):
    """Makes a repository with one commit: the files of `work_tree` that git does not ignore."""
    repository.mkdir()
    git(repository, "init", "--quiet")
    git(repository, f"--work-tree={work_tree}", "add", "--all")
    git(repository, "commit", "--message", "All")
    git(repository, "reset", "--hard")


def make_release(folder):
    """Makes the repository `folder`/glslpack, runs the release script in it, and returns it."""
    need_program("npm")
    commit_all(clone := folder / "glslpack", REPOSITORY)
    subprocess.run([clone / "scripts" / "release.sh"], check=True, timeout=1200)
    return clone


def artifact(clone, suffix):
    (path,) = (clone / "release").glob(f"*{suffix}")
    return path
