"""Drawing: GL contexts, the window, pictures, the probe, and the live page's server."""
