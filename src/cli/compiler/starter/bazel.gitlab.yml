# Builds, checks and tests the shaders. Set the variable BAZEL_IMAGE to an image that has Bazel and a C compiler, and
# BAZEL_CACHE to your remote cache's address.
shaders:
  image:
    name: $BAZEL_IMAGE
    entrypoint: [""]
  script:
    - status=0
    - bazel test --config=ci --remote_cache="$BAZEL_CACHE" --keep_going //... || status=$?
    # Artifacts are not found through links.
    - cp -RL bazel-testlogs/ shader-reports
    # A test that comes from the cache prints nothing, but its findings come with it.
    - bazel run --config=ci --remote_cache="$BAZEL_CACHE" @rules_spvkiln//:spvkiln -- annotate shader-reports --message-format gitlab >findings.json
    - exit "$status"
  artifacts:
    when: always
    paths:
      - shader-reports/**/report.html
    reports:
      codequality: findings.json
      junit: shader-reports/**/test.xml
