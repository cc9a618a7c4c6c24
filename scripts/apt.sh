# Sourced by the other scripts.

can_use_apt() {
    command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }
}

apt_install() {
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    echo "Installing $* with ${as_root:+sudo }apt-get."
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
