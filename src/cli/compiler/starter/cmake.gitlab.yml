# Checks the shaders, with no GPU and no driver. Set the variable SPVKILN_WHEEL to the address of spvkiln's wheel.
shaders:
  image: python:3
  cache:
    paths:
      - .spvkiln-cache
  script:
    - pip install "$SPVKILN_WHEEL"
    - spvkiln check shaders --cases shaders --cache .spvkiln-cache --html report.html --message-format gitlab >findings.json
  artifacts:
    when: always
    paths:
      - report.html
    reports:
      codequality: findings.json
