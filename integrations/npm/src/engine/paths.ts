/** Converts between the host's paths and Python's POSIX paths. `C:\a` is `/C:/a`, as in a URL. */

export interface Paths {
  /** An absolute path of the host, as Python spells it. */
  toPython(file: string): string;
  /** An absolute path of Python's, as the host spells it. */
  toHost(file: string): string;
}

const UNC = "/UNC/";

export const posixPaths: Paths = { toPython: (file) => file, toHost: (file) => file };

export const windowsPaths: Paths = {
  toPython: (file) =>
    file
      .replaceAll("\\", "/")
      .replace(/^\/\/\?\/UNC\//, "//")
      .replace(/^\/\/\?\//, "")
      .replace(/^\/\//, UNC)
      .replace(/^[a-z]:/i, (drive) => `/${drive.toUpperCase()}`),
  toHost: (file) =>
    file
      .replace(/^\/UNC\//, "//")
      .replace(/^\/([A-Z]:)\/?/, "$1/")
      .replaceAll("/", "\\"),
};

/** An option that stands before an absolute path in one argument. `-D` and `-U` take no path. */
const ATTACHED_OPTION = /^(--[\w-]+=|-(?![DU])[a-zA-Z]+?=?)(?=[a-zA-Z]:[\\/]|[\\/]{2})/;

/** Splits an argument such as `-IC:\lib` or `--config=C:\a.toml`. The option may be empty. */
export function splitArgument(argument: string): { option: string; value: string } {
  const option = ATTACHED_OPTION.exec(argument)?.[0] ?? "";
  return { option, value: argument.slice(option.length) };
}

export const { toPython, toHost } = process.platform === "win32" ? windowsPaths : posixPaths;
