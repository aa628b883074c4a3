# shellcheck shell=bash
# Installs what the agents for other architectures need. The next build then makes them.
if command -v dpkg >/dev/null; then
    for arch in amd64 arm64 armhf; do
        [ "$arch" != "$(dpkg --print-architecture)" ] || continue
        install_packages "cross-$arch"
        tools/fetch_foreign.sh "$arch" "$BUILD/cross/$arch" libzstd-dev zlib1g-dev ||
            say "No agent will be built for $arch: its libraries could not be fetched"
    done
fi
