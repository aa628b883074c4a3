# shellcheck shell=bash
# samply, the fastest peer, which Debian 12 does not package.
if [[ " ${names[*]:-} " =~ \ (analysis|waiting)\  && ! -x $BUILD/bench/samply/bin/samply ]]; then
    command -v micromamba >/dev/null ||
        die "samply comes from conda-forge; install micromamba, and run this again"
    say "Installing samply from conda-forge into build/bench"
    micromamba create --quiet --yes --prefix "$BUILD/bench/samply" --override-channels \
        --channel conda-forge samply=0.13.1
fi
