- name: any number but 0 is true
  variants: flags
  inputs: {In: [1, 0, 1, 5, 2, 0, 7, 5, 0, 3]}
  expect: {dst: [1, 1, 1, 1, 1]}
