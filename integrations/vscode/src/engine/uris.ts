/** The `file:` URIs of the built-in server, whose paths are POSIX ones on Windows too. */

import querystring from "node:querystring";

import { toHost, toPython, type Paths } from "../../../npm/src/engine/paths.js";

const OWN_PATHS: Paths = { toHost, toPython };

/** The server's URI for an absolute path of the host. */
export function toEngineUri(file: string, paths = OWN_PATHS): string {
  // pygls would take the slash off `/C:/a`, and leave a relative path.
  const path = paths.toPython(file).replace(/^(?=\/[A-Z]:)/, "/.");
  return `file://${path.split("/").map(encodeURIComponent).join("/")}`;
}

/** The host's path for a URI of the server's. */
export function toHostPath(uri: string, paths = OWN_PATHS): string {
  const path = querystring.unescape(uri.replace(/^file:\/\/|#.*/g, ""));
  return paths.toHost(path.replace(/^(?:\/\.)?(\/[a-z]:)/i, (_, drive) => drive.toUpperCase()));
}
