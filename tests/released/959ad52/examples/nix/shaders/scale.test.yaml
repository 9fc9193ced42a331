- name: doubles each element
  variants: "scale_*"
  dispatch: [1, 1, 1]
  push: {count: 4, factor: 2}
  inputs: {t_in: [1, -2, 3, 4]}
  expect: {t_out: [2, -4, 6, 8]}

- name: turns a negative product into zero
  variants: "rectify_*"
  dispatch: [1, 1, 1]
  push: {count: 4, factor: 2}
  inputs: {t_in: [1, -2, 3, 4]}
  expect: {t_out: [2, 0, 6, 8]}
