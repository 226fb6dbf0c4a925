"""What the npm package calls in Pyodide. Each function takes JSON text, and returns JSON text."""
