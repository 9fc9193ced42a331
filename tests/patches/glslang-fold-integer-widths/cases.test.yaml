- name: each width is folded as itself
  variants: widths
  expect: {dst: {values: 1, count: 12}}
