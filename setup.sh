#!/usr/bin/env bash
# Sets up a checkout: system packages, then .venv, then a first build of shaders/.
# With --tests it also installs what the test suite needs.
set -euo pipefail
cd "$(dirname "$0")"

case "${1:-}" in
    "") extra=preview ;;
    --tests) extra=dev ;;
    *) echo "usage: ./setup.sh [--tests]" >&2; exit 2 ;;
esac

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

install_with_apt() {
    local wanted=(glslang-tools libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 python3-venv) missing=()
    if [ "$extra" = dev ]; then
        wanted+=(g++ git glslc love make neovim ninja-build spirv-cross spirv-tools xvfb xdotool)
        wanted+=(libvulkan-dev mesa-vulkan-drivers)
        command -v cmake >/dev/null || wanted+=(cmake)
        command -v cargo >/dev/null || wanted+=(cargo rustc)
        command -v chromium >/dev/null || wanted+=(chromium)
        command -v npm >/dev/null || wanted+=(nodejs npm)
    fi
    for package in "${wanted[@]}"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >/dev/null
}

if command -v apt-get >/dev/null; then
    install_with_apt
elif command -v dnf >/dev/null; then
    echo "Installing with dnf: glslang and Mesa"
    as_root dnf install -y glslang mesa-dri-drivers mesa-libEGL mesa-libGL
elif command -v pacman >/dev/null; then
    echo "Installing with pacman: glslang and Mesa"
    as_root pacman -S --needed --noconfirm glslang mesa
elif command -v brew >/dev/null; then
    echo "Installing with Homebrew: glslang"
    brew install glslang
else
    echo "No known package manager: install glslang yourself, or bundles will not be validated."
fi

python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) and "glslpack needs Python 3.11+")'
echo "Installing glslpack[$extra] into .venv"
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".[$extra]"

if [ "$extra" = dev ]; then
    echo "Installing the npm packages that the tests use into tests/node"
    npm install --prefix tests/node --no-package-lock --no-audit --no-fund --loglevel=error
    echo "Installing what the npm package is built with into integrations/npm"
    npm install --prefix integrations/npm --no-audit --no-fund --loglevel=error
    echo "Installing what the extension is built with into integrations/vscode"
    npm install --prefix integrations/vscode --no-audit --no-fund --loglevel=error
else
    # Not before the tests, one of which checks that the committed dist/ is up to date.
    .venv/bin/glslpack build shaders/ -o dist/
    echo "To put glslpack on your PATH: source .venv/bin/activate"
fi
