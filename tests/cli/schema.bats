#!/usr/bin/env bats
# `airpack schema`, judged by a real validator.
load ../lib/common

# Debian's own Python, which has Debian's modules.
validate() {
    airpack schema >schema.json
    /usr/bin/python3 - "$@" <<'END'
import json, sys, jsonschema, yaml
for name in sys.argv[1:]:
    jsonschema.validate(yaml.safe_load(open(name)), json.load(open("schema.json")))
END
}

@test "the schema takes the shipped manifests" {
    airpack init
    shopt -s nullglob
    validate example.yaml "$ROOT"/{examples/*,manifests}/*.yaml
}

@test "the schema refuses an unknown or a missing key" {
    echo '{name: m, artifacts: {a: {path: x, unpak: true}}}' >m.yaml
    run validate m.yaml
    expect 1 "'unpak' was unexpected"
    echo '{name: m, artifacts: {}, steps: [{name: s}]}' >m.yaml
    run validate m.yaml
    expect 1 "'run' is a required property"
}

@test "the schema and the command agree on the form of values" {
    local artifact
    for artifact in "{into: x}" "{path: m.yaml, unpack: maybe}" "{path: m.yaml, sha256: abc}" \
        "{path: m.yaml, unpack: yes, strip: one}"; do
        echo "{name: m, artifacts: {a: $artifact}}" >m.yaml
        run airpack check m.yaml
        expect 1 m.yaml:1
        run validate m.yaml
        expect 1 ValidationError
    done
    echo '{name: 1.0, shell: sh, requires: {memory: [1.5 GiB, 700MB], root: "Yes"}, artifacts: {a: {path: ., md5: ""}}}' >m.yaml
    airpack check m.yaml
    validate m.yaml
}
