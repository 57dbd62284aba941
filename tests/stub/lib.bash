# What the installer's tests share. Most bundles here pack the folder `files`, and install into `out`.
# shellcheck shell=bash

# put PATH [TEXT]: writes a file, with its folders. The text defaults to the path.
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${2-$1}" >"$1"
}

# Builds app.run from standard input, which goes on from the manifest's name.
app() {
    [[ -e files ]] || put files/readme
    { echo 'name: app' && cat; } | bundle app >/dev/null 2>build.log || fail "$(cat build.log)"
}

# The same, for a manifest's rest after `artifacts`, with `files` as a tree in the work folder.
app_with_steps() {
    { echo 'artifacts: {files: {path: files}}' && cat; } | app
}

install_app() {
    installer app.run --prefix out "$@"
}

# Starts the install in the background, as $INSTALLER, with its output in `said`.
# shellcheck disable=SC2120 # the tests give arguments
start_app() {
    exec_installer app.run --prefix out "$@" >said 2>&1 3>&- &
    INSTALLER=$!
}

# The same, until a step has made the file `waiting`.
start_and_wait() {
    # shellcheck disable=SC2119
    start_app
    wait_for test -e waiting
}

# Sets status and output, as `run` does, once that install has ended.
wait_for_app() {
    local code=0
    wait "$INSTALLER" || code=$?
    # shellcheck disable=SC2034
    status=$code output=$(cat said)
}

# Kills that install and its second process at once, as a crash does. The step lives on.
kill_with_keeper() {
    local pid
    for pid in $(pgrep -P "$INSTALLER"); do
        [[ $(cat "/proc/$pid/comm") != stub ]] || kill -9 "$pid"
    done
    kill -9 "$INSTALLER"
    wait_for_app
}

# The files and links below a folder, without the installer's own, on one line.
listing() {
    (cd "$1" && find . -name .airpack -prune -o ! -type d -printf '%P\n' | LC_ALL=C sort | xargs)
}

expect_file() {
    expect_equal "$(xargs <"$1")" "$2"
}

has_ended() {
    [[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"
}

# The installer keeps the boot id in a file; another value there is what a reboot looks like.
reboot_host() {
    echo another-boot >"${1:-out}/.airpack/app/boot"
}

# lose_content FILE: zeroes a file but keeps its size and time, as a power cut does to an unflushed one.
lose_content() {
    local time size
    time=$(stat -c %Y "$1") size=$(stat -c %s "$1")
    head -c "$size" /dev/zero >"$1"
    touch -d "@$time" "$1"
}

require_namespaces() {
    unshare --map-root-user --mount true 2>/dev/null || skip "needs user namespaces"
}

# with_mounts FUNCTION: runs a function of the test as root of a mount namespace of its own.
with_mounts() {
    unshare --map-root-user --mount bash -ec "$(declare -f installer exec_installer install_app "$1"); $1"
}

# as_user ARGUMENT...: `installer` for a user without root's rights, who owns the test's files.
as_user() {
    unshare --map-user=1234 --map-group=1234 ${OLD_KERNEL:+old_kernel} "./$1" "${@:2}"
}
