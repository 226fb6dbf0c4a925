"""Reads the user's JavaScript, HTML and Python to find its shaders, and never runs that code.

`project.Application` is the way in. Each file is translated to `terms`, which the `evaluator` turns
into `values` while it fills a `Trace`. `findings` makes plain records of that trace: a source for
each shader in a string, and a `Use` for each program.
"""
