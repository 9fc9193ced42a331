# A tensor here is 90 texels of 4 elements: more than one work group, and less than two.
- &tensor
  name: scales each element
  variants: scale_*_buffer
  dispatch: [2]
  push: {texels: 90, factor: -2.5}
  inputs:
    t_in: {random: [-4, 4], count: 360}
  expect:
    t_out: t_in[i] * factor

- <<: *tensor
  variants: scale_*_texture2d
  sizes: {t_in: [10, 9], t_out: [18, 5]}

- <<: *tensor
  variants: scale_*_texture3d
  sizes: {t_in: [5, 6, 3], t_out: [3, 5, 6]}

- name: leaves what lies past the count
  variants: scale_*_buffer
  push: {texels: 1, factor: 2}
  inputs:
    t_in: [1, 2, 3, 4, 5, 6, 7, 8]
    t_out: {values: 9, count: 8}
  expect:
    t_out: [2, 4, 6, 8, 9, 9, 9, 9]

- &unary
  name: applies the function
  variants: [abs_*, exp_*, floor_*, negate_*, relu_*, sigmoid_*, square_*, tanh_*]
  where: STORAGE == "buffer"
  define: |
    functions = {
        "abs": abs,
        "exp": exp,
        "floor": floor,
        "negate": lambda v: -v,
        "relu": lambda v: max(v, 0),
        "sigmoid": lambda v: 1 / (1 + exp(-v)),
        "square": lambda v: v * v,
        "tanh": tanh,
    }
    function = functions[VARIANT_NAME.split("_")[0]]
  dispatch: [2]
  push: {texels: 90}
  inputs:
    t_in: {random: [-4, 4], count: 360}
  expect:
    t_out: function(t_in[i])
  tolerance:
    rel: 1e-2 if DTYPE == "half" else 1e-5
    abs: 1e-3 if DTYPE == "half" else 2e-5

- <<: *unary
  where: STORAGE == "texture2d"
  sizes: {t_in: [10, 9]}

- <<: *unary
  where: STORAGE == "texture3d"
  sizes: {t_in: [5, 6, 3]}

- &binary
  name: combines each pair
  variants: [add_*, subtract_*, multiply_*, minimum_*, maximum_*]
  where: STORAGE == "buffer"
  define: |
    def combine(X, Y):
        return ${OPERATOR}
  dispatch: [2]
  push: {texels: 90}
  inputs:
    t_a: {random: [-11, 11], count: 360}
    t_b: {random: [-11, 11], count: 360}
  expect:
    t_out: combine(t_a[i], t_b[i])

- <<: *binary
  where: STORAGE == "texture2d"
  sizes: {t_a: [10, 9], t_b: [18, 5]}

- <<: *binary
  where: STORAGE == "texture3d"
  sizes: {t_a: [5, 6, 3], t_b: [3, 5, 6]}

- name: keeps each value, and cuts fractions off for integers
  variants: convert_*
  dispatch: [2]
  push: {count: 100}
  inputs:
    t_in: {random: ["0 if OUT_DTYPE == 'uint8' else -127", 127], count: count}
  expect:
    t_out: t_in[i]

# No side is a multiple of a tile's, so tiles hang over both edges.
- name: multiplies a 13-by-7 and a 7-by-11 matrix
  variants: matmul_*
  dispatch: ["ceil(n / TILE_N / 8)", "ceil(m / TILE_M / 8)"]
  inputs:
    m: 13
    n: 11
    k: 7
    t_a: {random: [-3, 3], count: m * k}
    t_b: {random: [-3, 3], count: k * n}
  expect:
    t_out:
      values: sum(t_a[i // n * k + j] * t_b[j * n + i % n] for j in range(k))
      count: m * n
  tolerance:
    abs: "{'half': 0.06, 'float': 1e-5, 'int32': 0}[DTYPE]"

- name: folds five rows that are wider than the work group
  variants: reduce_*
  define: |
    fold = {"sum": sum, "min": min, "max": max}[VARIANT_NAME.split("_")[1]]
  spec: {width: 100}
  dispatch: [5]
  inputs:
    t_in: {random: [-100, 100], count: 500}
  expect:
    t_out: {values: "fold(t_in[i * width:(i + 1) * width])", count: 5}
  tolerance:
    abs: "{'half': 2, 'float': 1e-3}.get(DTYPE, 0)"

# A vertex variant's outputs are drawn to `color`.
- name: covers the screen, with uv going from 0 to 1
  variants: screen_vert
  sizes: {color: [4, 2]}
  expect:
    color: "[[(x + 0.5) / 4, (y + 0.5) / 2, 0, 0] for y in range(2) for x in range(4)]"
  tolerance: {abs: 1e-3}

- name: applies the curve to the exposed scene
  variants: tonemap_*
  define: |
    def curve(X):
        return ${CURVE}
  push: {exposure: 1.5}
  sizes: {scene: [6, 4], colour: [6, 4]}
  inputs:
    scene: {random: [0, 3]}
  expect:
    colour: 1 if c == 3 else curve(scene[i] * exposure)
  tolerance: {rel: 1e-5}
