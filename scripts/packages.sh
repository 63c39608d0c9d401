# Sourced by the other scripts: the system packages that they need.

BUILD_PACKAGES="gcc libc6-dev"
WINDOW_PACKAGES="mesa-vulkan-drivers libvulkan1 libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0"
TEST_PACKAGES="xvfb xdotool libegl1 libegl-mesa0 libgl1-mesa-dri"
BINDING_PACKAGES="python3 python3-venv g++ make pkg-config valgrind"

# Installs those that are missing on Debian and its kin. Elsewhere, or without the right to, names them.
need_packages() {
    [ "$(uname)" = Linux ] || return 0
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return 0
    fi
    missing=""
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    as_root=""
    [ "$(id -u)" = 0 ] || as_root=sudo
    echo "Installing the missing system packages:$missing" >&2
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2 ||
        echo "That failed. Going on without them; as root, run: apt-get install$missing" >&2
}
