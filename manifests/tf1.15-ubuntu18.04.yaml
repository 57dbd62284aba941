# See docs/stacks/tf1.15-ubuntu18.04.md, which also says what has and has not been tried.
name: tf1.15-ubuntu18.04
version: "1.15.4"
description: TensorFlow 1.15.4 from source on Ubuntu 18.04, with CUDA 10.2 and cuDNN 7.6.5
prefix: /opt/tf1.15
target: {arch: x86_64, glibc: "2.27"}

options:
  compute_capabilities: {default: "3.5,7.0", help: "The GPUs to compile for, such as 6.1,7.5"}
  opt_flags: {default: -march=native, help: "gcc's optimisation flags; the default ties the wheel to this CPU"}

requires:
  root: true
  distro: ["ubuntu==18.04"]
  plain_paths: true
  memory: 8G
  memory_per_job: 2G
  disk:
    - {work: 10G, prefix: 1G}
    - {work: 6G, prefix: 5G, each_host: true} # for the step `cuda`
  driver: {version: ">=440.33", warn: true}
  checks:
    - run: '[[ ,$OPT_COMPUTE_CAPABILITIES =~ ^(,(3\.[0257]|5\.[023]|6\.[012]|7\.[025]))+$ ]]'
      message: CUDA 10.2 compiles for 3.0 to 7.5. List them with commas, as in --set compute_capabilities=6.1,7.5

env:
  PATH: [venv/bin, bazel/bin, cuda/bin]
  LD_LIBRARY_PATH: [cudnn/lib64, cuda/lib64, cuda/extras/CUPTI/lib64]

steps:
  - name: packages
    env: {PATH: "/usr/sbin:/usr/bin:/sbin:/bin"} # the packages' scripts must not meet this stack's Python
    run: sh "$ARTIFACTS/debs/install"
    check: g++-7 --version && test -e /usr/include/python3.6m/Python.h
    each_host: true
    changes: [installs Ubuntu packages]

  - name: venv
    in: wheels
    run: |
      /usr/bin/python3.6 -m venv "$PREFIX/venv"
      "$PREFIX/venv/bin/python" -m pip install --no-index --find-links . -r requirements.txt
    creates: [venv/bin/python]
    check: python -B -c 'import keras_applications, keras_preprocessing, numpy, wheel'

  - name: bazel
    run: bash "$ARTIFACTS/bazel/bazel-0.26.1-installer-linux-x86_64.sh" --prefix="$PREFIX/bazel"
    creates: [bazel/bin/bazel]

  - name: cuda
    # With --toolkitpath, this release would put cuBLAS below /usr.
    run: |
      . "$ARTIFACTS/cuda-lib/cuda.bash"
      cuda_install "$ARTIFACTS/cuda/cuda_10.2.89_440.33.01_linux.run" --installpath \
        --no-drm --no-man-page --no-opengl-libs
    creates: [cuda/bin/nvcc, cuda/lib64/libcublas.so.10, cuda/lib64/stubs/libcuda.so]
    each_host: true
    changes: ["NVIDIA's installer logs to /var/log, and may add to /etc/ld.so.conf.d and /usr/share/applications"]

  - name: configure
    in: tensorflow
    uses: [externals, cudnn]
    env: &build
      CC: /usr/bin/gcc-7
      TF_CONFIGURE_IOS: "0"
      TF_CUDA_PATHS: $PREFIX/cuda,$PREFIX/cudnn
      TF_CUDA_VERSION: "10.2"
      TF_CUDNN_VERSION: "7"
      TF_DOWNLOAD_CLANG: "0"
      TF_NEED_OPENCL_SYCL: "0"
      TF_NEED_ROCM: "0"
      TF_NEED_TENSORRT: "0"
      TF_SET_ANDROID_WORKSPACE: "0"
    run: |
      . "$ARTIFACTS/compile-lib/compile.bash"
      edit_source third_party/nccl/build_defs.bzl.tpl \
        '"--bin2c-path=%s" % bin2c.dirname,' '# The fatbinary of CUDA 10.2 finds bin2c by itself.'
      # bazel_toolchains clones rules_docker with git, unless it is declared first.
      line='load("//tensorflow:workspace.bzl", "tf_repositories")'
      edit_source WORKSPACE "$line" 'http_archive(
          name = "io_bazel_rules_docker",
          urls = ["https://github.com/bazelbuild/rules_docker/releases/download/v0.10.0/rules_docker-v0.10.0.tar.gz"],
          sha256 = "7d453450e1eb70e238eea6b31f4115607ec1200e91afea01c25f9804f37e39c8",
          strip_prefix = "rules_docker-0.10.0",
      )
      '"$line"
      tensorflow_configure

  - name: compile
    in: tensorflow
    uses: [externals]
    env: *build
    run: |
      . "$ARTIFACTS/compile-lib/compile.bash"
      tensorflow_build
    creates: [wheel/tensorflow-1.15.4-cp36-cp36m-linux_x86_64.whl]

  - name: install
    uses: [check]
    run: |
      . "$ARTIFACTS/wheel-lib/wheel.bash"
      wheel_install "$PREFIX/wheel/tensorflow-1.15.4-cp36-cp36m-linux_x86_64.whl"
    check: python -B check/check_tensorflow.py 1.15.4 "$PREFIX"

artifacts:
  # One artifact for each file, as a step runs again when an artifact that it uses changes.
  cuda-lib: {path: lib/cuda.bash}
  compile-lib: {path: lib/compile.bash}
  wheel-lib: {path: lib/wheel.bash}
  check: {path: lib/check_tensorflow.py, into: check}

  debs:
    deb:
      repos:
        - https://archive.ubuntu.com/ubuntu bionic main universe
        - https://archive.ubuntu.com/ubuntu bionic-updates main universe
        - https://archive.ubuntu.com/ubuntu bionic-security main universe
      keys: [https://archive.ubuntu.com/ubuntu/project/ubuntu-archive-keyring.gpg]
      # Some of bazel's actions have no PATH, and start with /usr/bin/python from python-minimal.
      packages: [
        build-essential, g++-7, libxml2, patch, python-minimal, python3-distutils, python3.6-dev, python3.6-venv,
        unzip, zip]

  wheels:
    pip:
      index: https://pypi.org/simple/
      python: "3.6.9"
      pip_version: "9.0.1" # Ubuntu's
      packages:
        - absl-py==0.9.0
        - astor==0.8.1
        - gast==0.2.2
        - google-pasta==0.1.8
        - grpcio==1.27.2
        - h5py==2.10.0
        - keras-applications==1.0.8
        - keras-preprocessing==1.1.0
        - markdown==3.2.1
        - numpy==1.18.5
        - opt-einsum==3.2.0
        - protobuf==3.11.3
        - setuptools==45.2.0
        - six==1.14.0
        - tensorboard==1.15.0
        - tensorflow-estimator==1.15.1
        - termcolor==1.1.0
        - werkzeug==1.0.0
        - wheel==0.34.2
        - wrapt==1.12.0

  bazel:
    url:
      - https://github.com/bazelbuild/bazel/releases/download/0.26.1/bazel-0.26.1-installer-linux-x86_64.sh
      - https://releases.bazel.build/0.26.1/release/bazel-0.26.1-installer-linux-x86_64.sh
    sha256: 488d6b7223a1b3db965b8831c562aba61229a690aad38d75cd8f43012fc04fe4

  cuda:
    url: https://developer.download.nvidia.com/compute/cuda/10.2/Prod/local_installers/cuda_10.2.89_440.33.01_linux.run
    sha256: 560d07fdcf4a46717f2242948cd4f92c5f9b6fc7eae10dd996614da913d5ca11
    license: lib/nvidia-notice.txt

  cudnn:
    url:
      - https://developer.download.nvidia.com/compute/redist/cudnn/v7.6.5/cudnn-10.2-linux-x64-v7.6.5.32.tgz
      - https://developer.download.nvidia.cn/compute/redist/cudnn/v7.6.5/cudnn-10.2-linux-x64-v7.6.5.32.tgz
    sha256: 600267f2caaed2fd58eb214ba669d8ea35f396a7d19b94822e6b36f9f7088c20
    unpack: true
    strip: 1
    into: cudnn

  tensorflow:
    url: https://github.com/tensorflow/tensorflow/archive/v1.15.4.tar.gz
    sha256: e18c55e771ad136f9bf3a70ea8f0e2d36662b2ba7c890f9eaf7950554557c7fa
    unpack: true
    strip: 1

  externals:
    bazel:
      workspace: tensorflow
      mirrors: ["https://storage.googleapis.com/mirror.tensorflow.org/", "https://mirror.bazel.build/"]
      # Models, other platforms, the release builds' containers, and Java's tools.
      exclude: [
        inception_v1, "mobile_*", speech_commands, stylize, "tflite_*",
        arm_compiler, mkl_darwin, mkl_linux, mkl_windows, com_github_apple_swift_swift_protobuf, xctestrunner,
        "*centos*", "*ubuntu*",
        com_google_testing_compile, com_google_truth, com_squareup_javapoet, junit, org_checkerframework_qual,
        org_hamcrest_core]
      extra:
        io_bazel_rules_docker: # as the step `configure` declares it
          url: https://github.com/bazelbuild/rules_docker/releases/download/v0.10.0/rules_docker-v0.10.0.tar.gz
          sha256: 7d453450e1eb70e238eea6b31f4115607ec1200e91afea01c25f9804f37e39c8
