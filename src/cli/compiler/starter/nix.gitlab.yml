# Builds, checks and tests the shaders. Set the variable NIX_CACHE to a store that the job trusts and may write to.
# flake.lock must be committed.
shaders:
  image: nixos/nix
  variables:
    NIX_CONFIG: |
      experimental-features = nix-command flakes
      extra-substituters = $NIX_CACHE
  script:
    # The report is there whether or not the check passes, and when it comes from the cache.
    - nix build .#checks.x86_64-linux.check.report
    # Artifacts are not found through links.
    - cp -RL result/ shader-reports
    - nix run .#spvkiln -- annotate shader-reports --message-format gitlab >findings.json
    - nix flake check --keep-going --print-build-logs
    - |
      if [ -n "$NIX_CACHE" ]; then
        nix path-info --derivation .#default .#checks.x86_64-linux.check .#checks.x86_64-linux.test |
          xargs nix-store --query --requisites --include-outputs | grep -v '\.drv$' | xargs nix copy --to "$NIX_CACHE"
      fi
  artifacts:
    when: always
    paths:
      - shader-reports/report.html
    reports:
      codequality: findings.json
      junit: shader-reports/junit.xml
