"""The output folder: what a build writes, writing it atomically, and the record of what is ours."""
