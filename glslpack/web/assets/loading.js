// Loads the pictures and meshes that a shader's passes name by their addresses.
import { pageData } from "glslpack/dom.js";

let loaded = new Map();

export const passesOf = (shader) => [...shader.earlier, shader];

// What each element of a sampler reads: a buffer's index, or else a picture's address.
export function sourcesOf(pass, { name, length }) {
  const given = new Map([...Object.entries(pass.pictures), ...Object.entries(pass.buffers)]);
  return Array.from({ length }, (_, index) => given.get(`${name}[${index}]`) ?? given.get(name) ?? pageData.testPicture);
}

// A map from each address to its image or bytes. Those of the last shader are not loaded again.
export async function loadFiles(shader) {
  const previous = loaded;
  const files = (loaded = new Map());
  const load = (address, read) => {
    if (typeof address !== "string" || files.has(address)) return;
    files.set(address, previous.get(address) ?? read(pageData.files?.[address] ?? address));
  };
  for (const pass of passesOf(shader)) {
    for (const source of pass.samplers.flatMap((sampler) => sourcesOf(pass, sampler))) load(source, readImage);
    for (const address of [pass.mesh.indices, ...pass.mesh.attributes.map(({ data }) => data)]) load(address, readBytes);
  }
  try {
    const contents = await Promise.all(files.values());
    return new Map([...files.keys()].map((address, index) => [address, contents[index]]));
  } catch {
    loaded = new Map();
    throw new Error("a texture or a mesh could not be loaded");
  }
}

function readImage(url) {
  return new Promise((resolve, reject) => {
    const image = new Image();
    Object.assign(image, { onload: () => resolve(image), onerror: reject, src: url });
  });
}

async function readBytes(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response.arrayBuffer();
}
