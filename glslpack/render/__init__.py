"""Drawing with OpenGL: pictures, the window, the probe, snapshots and `--verify`."""
