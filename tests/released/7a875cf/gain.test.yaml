- name: multiplies and adds
  variants: gain_*
  spec: {offset: 1}
  push: {factor: 2}
  inputs: {t_in: {range: [0, 8]}}
  dispatch: [2]
  expect: {t_out: "t_in[i] * factor + offset"}

- name: inverts
  variants: [invert_float]
  where: TYPE == "float"
  define: "half = lambda x: x / 2"
  push: {factor: 0.5}
  sizes: {t_out: 4}
  inputs: {t_in: {values: [1, 2], count: 4}}
  expect: {t_out: "-half(t_in[i])"}
  tolerance: {rel: 1e-6}

- name: seeded integers stay the same
  variants: gain_whole
  push: {factor: 1}
  inputs: {t_in: {random: [-1000, 1000], seed: 7, count: 4}}
  expect: {t_out: [800, -841, 649, -181]}

- name: seeded floats stay the same
  variants: gain_float
  push: {factor: 1}
  inputs: {t_in: {random: [-8, 8], seed: 7, count: 4}}
  expect: {t_out: [6.152091, 7.7948513, -4.413102, -6.2799187]}
