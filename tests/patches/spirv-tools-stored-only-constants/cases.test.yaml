- name: constants are converted as they are stored
  variants: bytes
  expect: {with_sign: -3, without: 200}
- name: constants are converted as they are stored
  variants: shorts
  expect: {with_sign: -3, without: 200}
