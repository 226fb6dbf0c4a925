"""A build removes the temporary files of killed commands, and not those of running ones."""

import os
import subprocess
import sys

from glslpack.output.atomic import replacing

KILLED_WHILE_WRITING = """
import os
from glslpack.output.atomic import replacing

with replacing("dist/sky.png"):
    os._exit(0)
"""


def temporaries():
    names = os.listdir("dist")
    return [name for name in names if name.startswith(".glslpack-") and not name.endswith(".json")]


def test_a_build_removes_what_a_killed_render_left(sky):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], check=True)
    assert len(temporaries()) == 1
    sky.run("build")
    assert temporaries() == []


def test_a_build_leaves_a_picture_that_is_being_written(sky):
    with replacing("dist/sky.png") as file:
        file.write(b"picture")
        assert sky.start("build").wait(120) == 0
    assert sky.read("dist/sky.png") == "picture"


def test_a_number_that_no_process_can_have(sky):
    sky.write({f"dist/.glslpack-{10**30}": ""})
    sky.run("build")
    assert temporaries() == []
