"""What it takes to draw a shader, as plain data: shared by the web page and by OpenGL."""
