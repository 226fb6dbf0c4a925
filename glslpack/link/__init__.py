"""From an entry and its chunks to one bundle that knows where each line came from."""
