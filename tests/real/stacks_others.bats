#!/usr/bin/env bats
# The steps of the Ubuntu and Fedora stacks, unchanged, with no network. docs/stacks/README.md says what is real.

load ../lib/common
load stacks/rehearse

# rehearse STACK DISTRIBUTION VERSION: installs it into /opt/stack of host/, and prints the last step's log.
rehearse() {
    local folder
    folder=$(rehearsal "$1") || return
    overlay_create host "$2" "$3"
    cp "$folder/$1.run" host/tmp/stack.run
    overlay host ./stack.run --accept --prefix /opt/stack || return
    cat "host/opt/stack/.airpack/$1/logs/install.log"
}

@test "tf1.12-ubuntu16.04 installs, and notices another cuDNN in Anaconda's folder" {
    require_overlay
    run rehearse tf1.12-ubuntu16.04 ubuntu 16.04
    expect 0 "cuDNN 7.1.3 from /opt/stack/cudnn/" "TensorFlow 1.12.0 multiplies on"

    cudnn_library host/opt/stack/anaconda3/lib/libcudnn.so.7 7.0.5
    run overlay host ./stack.run --sanity --prefix /opt/stack
    expect 4 "built with cuDNN 7.1.3, but finds 7.0.5 in /opt/stack/anaconda3/lib/libcudnn.so.7"
}

@test "tf1.15-ubuntu18.04 installs, with its edits for bin2c and rules_docker, and repacks with no warning" {
    require_overlay
    run rehearse tf1.15-ubuntu18.04 ubuntu 18.04
    expect 0 "cuDNN 7.6.5 from /opt/stack/cudnn/" "TensorFlow 1.15.4 multiplies on"
    [[ -s host/opt/stack/wheel/tensorflow-1.15.4-cp36-cp36m-linux_x86_64.whl ]]

    run overlay host ./stack.run --prefix /opt/stack --repack built.run
    expect 0
    refute_output each-host
    overlay_create other ubuntu 18.04
    mv host/tmp/built.run other/tmp
    run overlay other ./built.run --accept
    expect 0
    refute_output each-host
    grep "TensorFlow 1.15.4 multiplies on" other/opt/stack/.airpack/*/logs/install.log
}

@test "tf1.1-fedora installs" {
    require_overlay
    run rehearse tf1.1-fedora fedora 25
    expect 0 "cuDNN 5.1.10 from /opt/stack/cudnn/" "TensorFlow 1.1.0 multiplies on"
}

make_tensorflow_1_3() {
    conda_environment "$1" /opt/tf13 python=3.6.2 tensorflow=1.3.0 numpy=1.13.1 protobuf=3.3.2 libgfortran=3.0.0
}

@test "the final check passes on a real TensorFlow 1.3.0, and tells it from another release or a GPU build" {
    local check
    check=("$(cached tensorflow-1.3.0 make_tensorflow_1_3)/bin/python" -B "$ROOT/manifests/lib/check_tensorflow.py")
    run "${check[@]}" 1.3.0
    expect 0 "TensorFlow 1.3.0 multiplies on /cpu:0 [[19.0, 22.0], [43.0, 50.0]]"
    run "${check[@]}" 1.3.1
    expect 1 "expected TensorFlow 1.3.1"
    library prefix/cuda/lib64/stubs/libcuda.so libcuda.so.1 ''
    run "${check[@]}" 1.3.0 "$PWD/prefix"
    expect 1 "was built without CUDA"
}
