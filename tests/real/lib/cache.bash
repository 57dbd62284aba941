# The cache of outside files, and the package managers that fill it. Needs tests/lib/common.bash.
# shellcheck shell=bash
: "${AIRPACK_TEST_CACHE:?source tests/lib/common.bash first}"

# cached NAME MAKER [ARGUMENT...]: prints the path of the cache's entry NAME. If there is none, first runs
# `MAKER PATH ARGUMENT...` to create the file or folder PATH. Any number of processes may ask at once.
# MAKER runs under `set -e` in a scratch folder, and sees all functions but only exported variables.
# An entry is never made again, so give it a new NAME when its recipe changes.
cached() {
    cached_at "$AIRPACK_TEST_CACHE/$1" "${@:2}"
}

# cached_for_build NAME MAKER [ARGUMENT...]: the same for what airpack makes. It lasts until airpack changes.
cached_for_build() {
    local version
    version=$(sha256_of "$BUILD/airpack") || return
    mkdir -p "$BUILD/made"
    find "$BUILD/made" -mindepth 1 -maxdepth 1 ! -name "$version" -exec rm -rf {} +
    cached_at "$BUILD/made/$version/$1" "${@:2}"
}

cached_at() {
    local entry=$1 locks=${1%/*}/.locks
    if [[ ! -e $entry ]]; then
        mkdir -p "$locks"
        # A new shell, because a subshell ignores `set -e` when any caller stands in an `if` or before `||`.
        flock -o "$locks/${entry##*/}" bash -e -o pipefail -O inherit_errexit \
            <(declare -f && echo 'make_cache_entry "$@"') "$@" >&2 3>&- ||
            { echo "cannot make $entry" >&2 && return 1; }
    fi
    echo "$entry"
}

make_cache_entry() {
    local entry=$1 scratch=${1%/*}/.making-${1##*/}
    [[ ! -e $entry ]] || return 0
    echo "making $entry"
    rm -rf "$scratch"
    mkdir -p "$scratch/work"
    cd "$scratch/work" || return
    "$2" "$scratch/result" "${@:3}"
    mv "$scratch/result" "$entry"
    rm -rf "$scratch"
}

# online COMMAND...: runs a package manager with the user's own HOME and proxies.
online() {
    local settings=()
    [[ -z ${USER_SETTINGS-} ]] || mapfile -t settings <<<"$USER_SETTINGS"
    env "${settings[@]}" "$@"
}

require_micromamba() {
    command -v micromamba >/dev/null && return
    echo "The real-software tests get their files from conda-forge with micromamba, which is not on PATH." \
        "It is one static program: install it as the Mamba project's manual describes, or with" \
        "'conda install -c conda-forge micromamba'." >&2
    return 1
}

# conda_forge COMMAND ARGUMENT...: micromamba with conda-forge alone, solving for glibc 2.12
# (or CONDA_OVERRIDE_GLIBC), and keeping its packages in the cache.
conda_forge() {
    require_micromamba || return
    mkdir -p "$AIRPACK_TEST_CACHE/.locks"
    local log
    log=$(online MAMBA_ROOT_PREFIX="$AIRPACK_TEST_CACHE/mamba" CONDA_PKGS_DIRS="$AIRPACK_TEST_CACHE/mamba/pkgs" \
        MAMBA_REGISTER_ENVS=false CONDA_OVERRIDE_GLIBC="${CONDA_OVERRIDE_GLIBC:-2.12}" \
        flock "$AIRPACK_TEST_CACHE/.locks/micromamba" \
        micromamba "$1" -y --override-channels -c conda-forge "${@:2}" 2>&1) ||
        { echo "$log" >&2 && return 1; }
}

# conda_environment FOLDER FINAL_PATH SPEC...: installs into FOLDER an environment that will run at FINAL_PATH.
conda_environment() {
    conda_forge create --always-copy -p "$1" --relocate-prefix "$2" "${@:3}"
}

# conda_package_files FOLDER NAME=VERSION=BUILD: puts one package's files, and no others, into FOLDER.
conda_package_files() {
    conda_forge create --always-copy --no-deps -p "$(realpath -m "$1")" "$2"
    rm -r "$1/conda-meta"
}

# apt_source PACKAGE: downloads a source package into the current folder, leaving apt's own setup alone.
apt_source() {
    local apt=$PWD/.apt list
    mkdir -p "$apt"/{parts,lists/partial,cache}
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
        [[ ! -f $list ]] || sed -E 's/^(Types: )?deb\b(-src| deb-src)?/\1deb-src/' "$list" >"$apt/parts/${list##*/}"
    done
    local options=(-qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$apt/parts"
        -o Dir::State::lists="$apt/lists" -o Dir::Cache="$apt/cache" -o APT::Sandbox::User="$(id -un)")
    online apt-get "${options[@]}" update
    online apt-get "${options[@]}" source --download-only "$1"
    rm -r "$apt"
}
