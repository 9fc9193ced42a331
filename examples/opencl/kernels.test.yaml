- name: scales signed integers, and adds constant data and the size of the range
  variants: kernels
  entry: scale
  dispatch: [3]
  spec: {local_size_x: 2}
  inputs: {data: [1, -2, 3, -4, 5, -6], factor: -10}
  expect: {data: [-3, 24, -21, 42, -43, 64]}

- name: reverses each work group through local memory
  variants: kernels
  entry: reverse
  dispatch: [2]
  spec: {scratch: 4}
  inputs: {in: [1, 2, 3, 4, 5, 6, 7, 8], gain: 0.5}
  expect: {out: [2, 1.5, 1, 0.5, 4, 3.5, 3, 2.5]}

# As a fraction, 1.75 repeats to the second texel. In texels, it is a quarter of the way from there to the border.
- name: reads through two literal samplers
  variants: kernels
  entry: look_up
  sizes: {image: [2, 1]}
  inputs: {image: [4, 0, 0, 0, 8, 0, 0, 0], at: [1.75, 0.5]}
  expect: {out: [8, 6]}

- name: prints a line for each vector
  variants: kernels
  entry: report
  dispatch: [2]
  inputs: {vectors: [1, 2.5, -3, 4, 0.25, 0, 10, 100]}
  prints:
    - "item  0: 1.0,2.5,-3.0,4.0 (100%)"
    - "item  1: 0.2,0.0,10.0,100.0 (100%)"
