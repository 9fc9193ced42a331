- name: scales and adds
  variants: tile_*
  push: {count: 4, gain: 3}
  inputs: {src: [1, 2, 3, 4]}
  expect: {dst: [10, 16, 22, 28]}

- name: a shape with nothing expected
  variants: tile_f32
  push: {count: 8, gain: 1}
  sizes: {src: 8, dst: 8}
  dispatch: [2]
  generated: false
