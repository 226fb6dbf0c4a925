// A pass's mesh, as the browser holds it for one program.

const WHOLE_TYPES = { int: "INT", uint: "UNSIGNED_INT" };

export class Mesh {
  #gl;
  #mesh;
  #indices;
  #attributes;

  // `files` has the bytes at each address.
  constructor(gl, program, mesh, files) {
    const upload = (target, address) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, files.get(address), gl.STATIC_DRAW);
      return buffer;
    };
    [this.#gl, this.#mesh] = [gl, mesh];
    this.#indices = mesh.indices && upload(gl.ELEMENT_ARRAY_BUFFER, mesh.indices);
    this.#attributes = mesh.attributes.flatMap((attribute) => {
      const location = gl.getAttribLocation(program, attribute.name);
      return location < 0 ? [] : [{ ...attribute, location, buffer: upload(gl.ARRAY_BUFFER, attribute.data) }];
    });
  }

  draw() {
    const gl = this.#gl;
    const enabled = [];
    for (const { location, buffer, scalar, rows, columns } of this.#attributes) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      // A matrix takes a location for each column.
      for (let column = 0; column < columns; column++) {
        const [at, stride, offset] = [location + column, 4 * rows * columns, 4 * rows * column];
        if (WHOLE_TYPES[scalar]) gl.vertexAttribIPointer(at, rows, gl[WHOLE_TYPES[scalar]], stride, offset);
        else gl.vertexAttribPointer(at, rows, gl.FLOAT, false, stride, offset);
        gl.enableVertexAttribArray(at);
        enabled.push(at);
      }
    }
    const { mode, count } = this.#mesh;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices);
    if (this.#indices) gl.drawElements(gl[mode], count, gl.UNSIGNED_SHORT, 0);
    else gl.drawArrays(gl[mode], 0, count);
    for (const at of enabled) gl.disableVertexAttribArray(at);
  }

  release() {
    this.#gl.deleteBuffer(this.#indices);
    for (const { buffer } of this.#attributes) this.#gl.deleteBuffer(buffer);
  }
}
