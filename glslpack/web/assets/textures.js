// Turns pictures into textures, as render/textures.py does.

const LAYERS = 4;
const LAYER_SIZE = 256;
const TARGETS = {
  "2D": "TEXTURE_2D",
  Cube: "TEXTURE_CUBE_MAP",
  "3D": "TEXTURE_3D",
  "2DArray": "TEXTURE_2D_ARRAY",
};
const FORMATS = {
  "": ["RGBA", "RGBA", "UNSIGNED_BYTE", Uint8Array],
  srgb: ["SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE", Uint8Array],
  i: ["RGBA8I", "RGBA_INTEGER", "BYTE", Int8Array],
  u: ["RGBA8UI", "RGBA_INTEGER", "UNSIGNED_BYTE", Uint8Array],
};

// Null for a shadow sampler, which then reads as zero.
export function makeTexture(gl, type, image, sampling, { topLeftOrigin, premultiplies, isSrgb }) {
  const [scalar, shape] = type.split("sampler");
  if (!TARGETS[shape]) return null;
  const target = gl[TARGETS[shape]];
  const texture = gl.createTexture();
  gl.bindTexture(target, texture);
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplies && type === "sampler2D");
  const isWebgl2 = "texImage3D" in gl;
  upload(gl, FORMATS[isSrgb && isWebgl2 ? "srgb" : scalar], shape, image, !topLeftOrigin);
  // WebGL 1 reads black from a texture that repeats or has mipmaps, unless its sides are powers of two.
  const isLimited = !isWebgl2 && [image.width, image.height].some((side) => side & (side - 1));
  setSampling(gl, target, isLimited ? { filter: sampling.filter.replace("mipmap", "linear") } : sampling);
  return { target, texture };
}

// Sets the bound texture's filter and wrap. Mipmaps are made from what it holds now.
export function setSampling(gl, target, { filter, wrap }) {
  const between = filter === "nearest" ? gl.NEAREST : gl.LINEAR;
  const beyond = wrap === "repeat" ? gl.REPEAT : gl.CLAMP_TO_EDGE;
  if (filter === "mipmap") gl.generateMipmap(target);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, filter === "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : between);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, between);
  for (const axis of "ST") gl.texParameteri(target, gl[`TEXTURE_WRAP_${axis}`], beyond);
}

function upload(gl, formats, shape, image, isFlipped) {
  const [internal, format, kind] = formats.slice(0, 3).map((name) => gl[name]);
  const Bytes = formats[3];
  const target = gl[TARGETS[shape]];
  if (shape === "Cube") {
    const side = Math.min(image.width, image.height, gl.getParameter(gl.MAX_CUBE_MAP_TEXTURE_SIZE));
    for (const [index, face] of layersOf(image, side, side, false, 6).entries()) {
      const faceTarget = gl.TEXTURE_CUBE_MAP_POSITIVE_X + index;
      gl.texImage2D(faceTarget, 0, internal, side, side, 0, format, kind, new Bytes(face.buffer));
    }
  } else if (shape !== "2D") {
    const [width, height] = scaledTo(image, LAYER_SIZE);
    const bytes = new Bytes(4 * width * height * LAYERS);
    for (const [index, layer] of layersOf(image, width, height, isFlipped, LAYERS).entries()) {
      bytes.set(layer, index * layer.length);
    }
    gl.texImage3D(target, 0, internal, width, height, LAYERS, 0, format, kind, bytes);
  } else {
    const longest = Math.max(image.width, image.height);
    const limit = Math.min(longest, gl.getParameter(gl.MAX_TEXTURE_SIZE));
    if (format !== gl.RGBA || limit < longest) {
      const [width, height] = scaledTo(image, limit);
      const bytes = new Bytes(layersOf(image, width, height, isFlipped, 1)[0].buffer);
      gl.texImage2D(target, 0, internal, width, height, 0, format, kind, bytes);
    } else {
      // Straight from the image, because a 2D canvas loses the colours of transparent pixels.
      gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, isFlipped);
      gl.texImage2D(target, 0, internal, format, kind, image);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
    }
  }
}

function scaledTo({ width, height }, longest) {
  const scale = longest / Math.max(width, height);
  return [width, height].map((length) => Math.max(1, Math.round(length * scale)));
}

// The picture's bytes, darker in each layer so that the layers can be told apart.
function layersOf(image, width, height, isFlipped, count) {
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  if (isFlipped) pen.setTransform(1, 0, 0, -1, 0, height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(image, 0, 0, width, height);
  const bytes = new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
  return Array.from({ length: count }, (_, layer) =>
    bytes.map((byte, index) => (index % 4 === 3 ? byte : byte * (1 - layer / (2 * count)))),
  );
}
