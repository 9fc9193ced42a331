- name: doubles each element
  variants: "scale_*"
  dispatch: [1, 1, 1]
  push: {count: 4, factor: 2}
  inputs: {t_in: [1, 2, 3, 4]}
  expect: {t_out: [2, 4, 6, 8]}

- name: adds
  variants: "add_*"
  dispatch: [1, 1, 1]
  push: {count: 3}
  inputs: {t_a: [5, 7, 9], t_b: [1, 2, 3]}
  expect: {t_out: [6, 9, 12]}

- name: subtracts
  variants: "subtract_*"
  dispatch: [1, 1, 1]
  push: {count: 3}
  inputs: {t_a: [5, 7, 9], t_b: [1, 2, 3]}
  expect: {t_out: [4, 5, 6]}
