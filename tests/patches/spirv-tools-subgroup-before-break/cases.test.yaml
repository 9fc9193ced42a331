- name: each key is summed apart
  variants: by_key
  inputs: {v: [7, 2, 7, 3]}
  expect: {v: [14, 2, 14, 3]}
