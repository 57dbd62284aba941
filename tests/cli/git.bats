#!/usr/bin/env bats
# The `git` source kind, against repositories on disk and on loopback.

load ../lib/common
load ../lib/server

export GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.org,DATE=2020-01-01T00:00:00Z} GIT_CONFIG_NOSYSTEM=1

# commit REPOSITORY: commits what is staged or there, and makes it fit for a plain web server.
commit() {
    git -C "$1" add --ignore-removal .
    git -C "$1" commit -qm change
    git -C "$1" update-server-info
}

# submodule REPOSITORY PATH URL SOURCE: stages SOURCE's latest commit.
submodule() {
    git -C "$1" update-index --add --cacheinfo "160000,$(git -C "$4" rev-parse HEAD),$2"
    printf '[submodule "%s.x"]\npath = %s\nurl = %s\n' "$2" "$2" "$3" >>"$1/.gitmodules"
}

setup() {
    enter_sandbox
    git init -q -b main --template= repo
    echo one >repo/file
    commit repo
    FIRST=$(git -C repo rev-parse HEAD)
    git -C repo tag light
    git -C repo tag -a -m release v1
    echo two >repo/file
    commit repo
}

teardown() {
    stop_servers
}

# build KEYS [OPTION...]: builds and extracts an artifact, which has ARTIFACT's keys too.
build() {
    rm -rf out
    run bundle g "${@:2}" <<<"{name: g, artifacts: {src: {git: {$1}, ${ARTIFACT-}}}}"
    ((status != 0)) || installer g.run -x --target out >/dev/null
}

expect_file() {
    expect 0
    expect_equal "$(<"out/src/${2-file}")" "$1"
}

@test "a tag, a branch or a commit is pinned to its commit" {
    local ref
    for ref in light v1 refs/tags/v1 "$FIRST" "${FIRST:0:8}"; do
        build "url: repo, ref: '$ref'"
        expect_file one
        expect_equal "$(jq -r .artifacts.src.resolved.commit g.lock)" "$FIRST"
    done
    build "url: 'file://$PWD/repo', ref: main"
    expect_file two
    build 'url: repo'
    expect_file two
    expect_equal "$(ls -A out/src)" file
}

@test "the package URL names the commit and the repository" {
    build 'url: repo, ref: v1'
    expect_equal "$(jq -r '.artifacts.src.files[0].purl' g.lock)" "pkg:generic/src@$FIRST"
    build "url: 'file://$PWD/repo', ref: v1"
    run airpack inspect g.run --sbom
    expect 0 "pkg:generic/src@$FIRST?vcs_url=git%2Bfile:%2F%2F" "%2Frepo%40$FIRST"
}

@test "a ref that is absent or ambiguous is refused" {
    build 'url: repo, ref: v2'
    expect 1 'has no tag or branch "v2"'
    build 'url: repo, ref: 0123456789abcdef'
    expect 1 'has no commit "0123456789abcdef"'
    git -C repo branch v1
    build 'url: repo, ref: v1'
    expect 1 'Write refs/tags/v1 or refs/heads/v1'
    build 'url: repo, ref: main~1'
    expect 1 g.yaml:1 'no name of a tag or branch'
    build 'url: none'
    expect 1 'cannot read the repository'
}

@test "a branch that moves does not change a locked build" {
    build 'url: repo, ref: main'
    mv g.run first.run
    echo three >repo/file
    commit repo
    build 'url: repo, ref: main' --locked --cache fresh
    cmp g.run first.run
    build 'url: repo, ref: main, submodules: false'
    expect_file two
    airpack lock g.yaml --update
    build 'url: repo, ref: main, submodules: false'
    expect_file three

    git -C repo reset -q --hard v1
    git -C repo reflog expire --expire=now --all
    git -C repo gc -q --prune=now
    build 'url: repo, ref: main, submodules: false' --cache empty
    expect 1 'cannot get the locked commit' 'has no commit'
}

@test "the store serves --offline, and is mended where it is damaged" {
    build 'url: repo' --offline
    expect 1 'Build once without --offline'
    airpack lock g.yaml
    local stored
    stored=$(find "$AIRPACK_CACHE" -type f -name "*$(jq -r '.artifacts.src.files[0].sha256[4:]' g.lock)")
    flip_byte "$stored" -2
    build 'url: repo' --offline
    expect 1 --offline
    airpack lock g.yaml
    rm -rf repo
    build 'url: repo' --offline --locked
    expect_file two
}

@test "a lock that the commit's files do not match is refused" {
    build 'url: repo'
    sed -Ei "s/\"commit\": \"[0-9a-f]+\"/\"commit\": \"$FIRST\"/" g.lock
    build 'url: repo' --cache fresh
    expect 1 "the tree of commit $FIRST has the SHA-256"
}

@test "the bytes are the committed ones, whatever the attributes and settings" {
    # shellcheck disable=SC2016 # git's own keywords
    printf '$Format:%%H$ $Id$\n' >repo/version
    mkdir 'repo/a b'
    printf 'x\r\n' >$'repo/a b/é\tx'
    install -m 700 /dev/null repo/script
    ln -s ../file 'repo/a b/link'
    commit repo
    printf '%s\n' 'file export-ignore' 'version export-subst ident eol=crlf' >repo/.gitattributes
    git -C repo add .gitattributes
    git -C repo commit -qm attributes
    build 'url: repo'
    expect 0
    diff -r --no-dereference -x .git repo out/src
    expect_equal "$(stat -c '%a %Y' out/src/{file,script})" $'644 946684800\n755 946684800'
    # Locks hold this digest, so it must stay in every release.
    expect_equal "$(jq -r '.artifacts.src.files[0].sha256' g.lock)" \
        c5b304cd6dc886c5b7fae20574e8450efa8f084f232892442b36eb35a324aefd

    mv g.run first.run
    rm g.lock
    mkdir hooks
    printf '#!/bin/sh\nexit 1\n' | install /dev/stdin hooks/reference-transaction
    printf '[core]\nautocrlf = true\nhooksPath = %s\nabbrev = 4\n[tar]\numask = 077\n' "$PWD/hooks" >~/.gitconfig
    GIT_DIR=$PWD/none GIT_WORK_TREE=$PWD TZ=Asia/Tokyo build 'url: repo' --cache fresh
    cmp g.run first.run
}

@test "submodules are included, at their recorded commits" {
    git init -q --template= middle
    submodule middle inner ../../repo/.git repo
    commit middle
    git init -q --template= top
    submodule top lib/middle ../../middle/.git middle
    submodule top unused https://git.invalid/x repo
    echo 'update = none' >>top/.gitmodules
    commit top
    echo three >repo/file
    commit repo
    start_server .
    build "url: '$SERVER/top/.git'"
    expect_file two lib/middle/inner/file
    rmdir out/src/unused
    build "url: '$SERVER/top/.git', submodules: false"
    rmdir out/src/lib/middle

    submodule top private "$PWD/repo" repo
    commit top
    rm g.lock
    build "url: '$SERVER/top/.git'"
    expect 1 'submodule private' 'may not name a folder of this host' 'submodules: false'
}

@test "an LFS pointer is refused" {
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n' 0 >repo/weights
    commit repo
    build 'url: repo'
    expect 1 'weights is kept in Git LFS'
    build 'url: repo, lfs_pointers: true'
    expect_file "$(<repo/weights)" weights
}

@test "a tree that holds a .git folder is refused" {
    local tree
    tree=$(printf '040000 tree %s\t.Git\n' "$(git -C repo rev-parse 'HEAD^{tree}')" | git -C repo mktree)
    git -C repo tag odd "$(git -C repo commit-tree -m odd "$tree")"
    build 'url: repo, ref: odd'
    expect 1 '.Git/file is refused'
}

@test "plain http needs a commit id, a lock or consent; --mirror applies" {
    start_server .
    export http_proxy=$SERVER
    build 'url: "http://git.invalid/repo/.git", ref: v1'
    expect 1 allow_http
    expect_equal "$(requests)" 0
    build 'url: "http://git.invalid/repo/.git", ref: v1' --mirror "http://git.invalid/=file://$PWD/"
    expect_file one
    expect_equal "$(requests) $(jq -r '.artifacts.src.files[0].repository' g.lock)" '0 http://git.invalid/repo/.git'
    build 'url: "http://git.invalid/repo/.git", ref: v1' --cache fresh
    expect_file one
    ARTIFACT='allow_http: true' build 'url: "http://git.invalid/repo/.git", ref: main'
    expect_file two
    printf '[url "http://git.invalid/"]\ninsteadOf = https://git.invalid/\n' >~/.gitconfig
    build 'url: "https://git.invalid/repo/.git", ref: main'
    expect 1 "'http' not allowed"
}

@test "a password reaches no lock, bundle or message" {
    start_server .
    local url=http://me:hunter2@${SERVER#*//}/~login=me:%68unter2
    build "url: '$url/repo/.git'"
    expect_file two
    refute_output hunter2
    airpack inspect g.run --json >inspected
    run grep -l hunter2 g.lock g.run inspected
    expect 1
    build "url: '$url/none'"
    expect 1 'git ls-remote failed'
    refute_output hunter2
    build "url: 'http://hunter2@${SERVER#*//}/~login=a:b/repo/.git'"
    expect 1 'git ls-remote failed'
    refute_output hunter2
}

@test "a login is on no command line, and goes to no other server" {
    start_server .
    local other=$SERVER login
    start_server .
    mkdir helpers
    printf '%s\n' '#!/bin/sh' "echo \"\$*\" >>'$PWD/arguments'" \
        "exec '$(git --exec-path)/git-remote-http' \"\$@\"" | install /dev/stdin helpers/git-remote-http
    export GIT_EXEC_PATH=$PWD/helpers
    git config --global credential.helper "!echo \"\$1\" >>'$PWD/asked' #"
    echo 'machine 127.0.0.1 login someone password else' >"$HOME/.netrc"
    for login in 'me:hunter2%40%22$/~login=me:%68unter2%40%22$' 'hunter2/~login=%68unter2:'; do
        build "url: 'http://${login%/*}@${SERVER#*//}/${login#*/}/repo/.git'" --cache "relative $RANDOM"
        expect_file two
    done
    [[ ! -e asked ]]
    grep -q 'airpack http://' arguments
    run ! grep hunter2 arguments

    git config --global credential.helper '!echo password=known #'
    build "url: 'http://me@${SERVER#*//}/~login=me:known/repo/.git'"
    expect_file two
    build "url: 'http://me:given@${SERVER#*//}/~login=me:given/repo/.git'"
    expect_file two
    git config --global --unset credential.helper
    build "url: 'ssh://me:hunter2@${SERVER#*//}/repo'"
    expect 1 "can hold a password"
    build "url: 'http://me:hunter2@${SERVER#*//}/~to=${other//\//%2F}%2F~login=a:b%2F/repo/.git'"
    expect 1 "git ls-remote failed"
    run ! grep hunter2 "$BATS_TEST_TMPDIR"/server.*/log --exclude="$SERVER_STATE/log"
}

@test "a ref or URL that looks like an option stays text" {
    git -C repo update-ref refs/tags/--upload-pack=false "$FIRST"
    mv repo './--upload-pack="false'
    build "url: '--upload-pack=\"false', ref: --upload-pack=false"
    expect_file one
    build "url: 'ext::false'"
    expect 1 g.yaml:1 'no https, http, ssh, git or file URL'
}

@test "a host without git is told so" {
    echo '{name: g, artifacts: {src: {git: {url: repo}}}}' >g.yaml
    run env PATH="$BUILD" airpack lock g.yaml
    expect 1 'Install git on this host'
}
