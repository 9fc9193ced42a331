#version 450 core

/*
 * What train.cpp compiles. It is never run: it only has to look like a kernel of a tensor library, with
 * a long header of which it uses a part, small functions that pass structures, and unrolled loops.
 *
 * The bits of VARIANT: 1 is half precision, 2 is textures rather than buffers, and the rest choose
 * the kernel.
 */
#define HALF ((VARIANT & 1) != 0)
#define TEXTURES ((VARIANT & 2) != 0)
#define KERNEL (VARIANT >> 2)

#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#if HALF
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define SCALAR float16_t
#define TEXEL f16vec4
#define FORMAT rgba16f
#else
#define SCALAR float
#define TEXEL vec4
#define FORMAT rgba32f
#endif

#define RANK 8
#define TILE 4
#define LANES 64
#define CEILING_OF(value, step) (((value) + (step) - 1) / (step))
#define QUARTER(value) ((value) >> 2)
#define LANE_OF(value) ((value) & 3)
#define EACH(index, count) [[unroll]] for (int index = 0; index < (count); ++index)

layout(std430) buffer;
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(constant_id = 3) const int axis_order = 0x3210;
layout(constant_id = 4) const int activation = 0;
layout(constant_id = 5) const bool has_bias = true;
const ivec4 axes = ivec4(axis_order & 15, (axis_order >> 4) & 15, (axis_order >> 8) & 15, axis_order >> 12);

struct Shape {
  uvec4 sizes[2];
  uvec4 strides[2];
  uvec2 rank_and_count;
};

struct Place {
  uvec4 at[2];
};

struct Window {
  ivec2 size;
  ivec2 stride;
  ivec2 padding;
  ivec2 dilation;
};

struct Tile {
  TEXEL rows[TILE];
};

#if TEXTURES
layout(set = 0, binding = 0, FORMAT) uniform highp restrict writeonly image3D result;
layout(set = 0, binding = 1) uniform highp sampler3D source;
#else
layout(set = 0, binding = 0) buffer highp restrict writeonly Result { TEXEL result[]; };
layout(set = 0, binding = 1) buffer highp restrict readonly Source { TEXEL source[]; };
#endif
layout(set = 0, binding = 2) uniform highp sampler2D weights;
layout(set = 0, binding = 3) buffer highp restrict readonly Quantised { ivec4 quantised[]; };
layout(set = 0, binding = 4) uniform highp restrict readonly ResultShape { Shape result_shape; };
layout(set = 0, binding = 5) uniform highp restrict readonly SourceShape { Shape source_shape; };
layout(push_constant) uniform restrict Arguments {
  ivec4 extent;
  Window window;
  float lowest;
  float highest;
  float scale;
  int zero_point;
};

shared vec4 partial_sums[LANES];

// Shapes and places.

uint rank_of(const Shape shape) { return shape.rank_and_count.x; }
uint count_of(const Shape shape) { return shape.rank_and_count.y; }
uint size_of(const Shape shape, const int axis) { return shape.sizes[QUARTER(axis)][LANE_OF(axis)]; }
uint stride_of(const Shape shape, const int axis) { return shape.strides[QUARTER(axis)][LANE_OF(axis)]; }
bool is_outside(const ivec3 position) { return any(greaterThanEqual(position, extent.xyz)); }

bool is_same_shape(const Shape left, const Shape right) {
  if (rank_of(left) != rank_of(right)) {
    return false;
  }
  return all(equal(left.sizes[0], right.sizes[0])) && left.sizes[1] == right.sizes[1];
}

void clear(out Place place) {
  place.at[0] = uvec4(0);
  place.at[1] = uvec4(0);
}

Place place_of(const Shape shape, uint offset) {
  Place place;
  clear(place);
  for (int axis = int(rank_of(shape)) - 1; axis >= 0; axis--) {
    const uint stride = stride_of(shape, axis);
    place.at[QUARTER(axis)][LANE_OF(axis)] = offset / stride;
    offset %= stride;
  }
  return place;
}

uint offset_of(const Shape shape, const Place place) {
  uint offset = 0;
  EACH(axis, RANK) {
    if (axis < rank_of(shape)) {
      offset += stride_of(shape, axis) * place.at[QUARTER(axis)][LANE_OF(axis)];
    }
  }
  return offset;
}

void broadcast(const Shape shape, inout Place place) {
  place.at[0] = min(place.at[0], shape.sizes[0] - 1);
  place.at[1] = min(place.at[1], shape.sizes[1] - 1);
}

ivec3 position_of(const ivec4 index) {
  ivec3 position;
  EACH(axis, 3) { position[axis] = index[axes[axis]]; }
  position[axes.w] += index.w * CEILING_OF(extent[axes.w], 4);
  return position;
}

ivec4 index_of(ivec3 position) {
  ivec4 index = ivec4(0);
  if (extent.w > 1) {
    index.w = position.z / extent.z;
    position.z %= extent.z;
  }
  EACH(axis, 3) { index[axes[axis]] = position[axis]; }
  return index;
}

// Loads and stores.

TEXEL load(const ivec3 position) {
#if TEXTURES
  return TEXEL(texelFetch(source, position, 0));
#else
  return source[(position.z * extent.y + position.y) * extent.x + position.x];
#endif
}

void store(const ivec3 position, const TEXEL value) {
#if TEXTURES
  imageStore(result, position, vec4(value));
#else
  result[(position.z * extent.y + position.y) * extent.x + position.x] = value;
#endif
}

void load_tile(out Tile tile, const ivec3 corner) {
  EACH(row, TILE) {
    tile.rows[row] = corner.y + row < extent.y ? load(corner + ivec3(0, row, 0)) : TEXEL(0);
  }
}

void store_tile(const Tile tile, const ivec3 corner) {
  EACH(row, TILE) {
    if (is_outside(corner + ivec3(0, row, 0))) {
      break;
    }
    store(corner + ivec3(0, row, 0), tile.rows[row]);
  }
}

// Arithmetic.

int byte_of(const int word, const int which) { return bitfieldExtract(word, 8 * which, 8); }
ivec4 bytes_of(const int word) { return ivec4(byte_of(word, 0), byte_of(word, 1), byte_of(word, 2), word >> 24); }
vec4 dequantise(const int word) { return vec4(bytes_of(word) - zero_point) * scale; }

int quantise(const vec4 value) {
  const ivec4 bytes = clamp(ivec4(round(value * (1.0 / scale))) + zero_point, -128, 127) & 0xFF;
  return bytes.x | (bytes.y << 8) | (bytes.z << 16) | (bytes.w << 24);
}

TEXEL activate(const TEXEL value) {
  const vec4 x = vec4(value);
  switch (activation) {
    case 1: return TEXEL(clamp(x, lowest, highest));
    case 2: return TEXEL(1.0 / (1.0 + exp(-x)));
    case 3: return TEXEL(0.5 * x * (1.0 + tanh(sqrt(2.0 / 3.14159265) * (x + 0.044715 * x * x * x))));
    default: return value;
  }
}

void accumulate(inout Tile sums, const Tile left, const Tile right) {
  EACH(row, TILE) {
    EACH(lane, 4) { sums.rows[row] = fma(TEXEL(left.rows[row][lane]), right.rows[lane], sums.rows[row]); }
  }
}

vec4 sum_over_group(const vec4 value) {
  const uint lane = gl_LocalInvocationID.x;
  partial_sums[lane] = value;
  for (uint step = LANES / 2; step > 0; step >>= 1) {
    memoryBarrierShared();
    barrier();
    if (lane < step) {
      partial_sums[lane] += partial_sums[lane + step];
    }
  }
  barrier();
  return partial_sums[0];
}

// Kernels.

void apply(const ivec3 position) { store(position, activate(load(position))); }

void add_with_broadcast(const ivec3 position) {
  TEXEL sum = load(position);
  EACH(lane, 4) {
    uint offset = uint(position.x * 4 + lane);
    if (offset >= count_of(result_shape)) {
      continue;
    }
    if (!is_same_shape(result_shape, source_shape)) {
      Place place = place_of(result_shape, offset);
      broadcast(source_shape, place);
      offset = offset_of(source_shape, place);
    }
    sum[lane] += SCALAR(scale) * load(ivec3(QUARTER(offset), position.yz))[LANE_OF(offset)];
  }
  store(position, sum);
}

void permute(const ivec3 position) {
  ivec4 index = index_of(position);
  TEXEL gathered = TEXEL(0);
  for (int lane = 0; lane < min(4, int(size_of(source_shape, axes.x)) - index[axes.x]); lane++) {
    gathered[lane] = load(position_of(index.yxwz))[LANE_OF(index.y)];
    index[axes.x]++;
  }
  store(position, gathered);
}

void convolve(const ivec3 position) {
  const ivec2 start = position.xy * window.stride - window.padding;
  TEXEL sum = has_bias ? TEXEL(texelFetch(weights, ivec2(position.z, 0), 0)) : TEXEL(0);
  for (int depth = 0; depth < extent.z; depth++) {
    for (int y = 0, tap = 0; y < window.size.y; y++) {
      for (int x = 0; x < window.size.x; x++, tap += 4) {
        const ivec2 at = start + ivec2(x, y) * window.dilation;
        if (at.x < 0 || at.y < 0 || is_outside(ivec3(at, 0))) {
          continue;
        }
        const TEXEL value = load(ivec3(at, depth));
        sum = fma(value.xxxx, TEXEL(texelFetch(weights, ivec2(tap + 0, depth), 0)), sum);
        sum = fma(value.yyyy, TEXEL(texelFetch(weights, ivec2(tap + 1, depth), 0)), sum);
        sum = fma(value.zzzz, TEXEL(texelFetch(weights, ivec2(tap + 2, depth), 0)), sum);
        sum = fma(value.wwww, TEXEL(texelFetch(weights, ivec2(tap + 3, depth), 0)), sum);
      }
    }
  }
  store(position, activate(sum));
}

void multiply(const ivec3 position, const bool is_quantised) {
  Tile sums, left, right;
  EACH(row, TILE) { sums.rows[row] = TEXEL(0); }
  for (int inner = 0; inner < CEILING_OF(extent.w, 4); inner++) {
    load_tile(left, ivec3(inner, position.y * TILE, position.z));
    if (is_quantised) {
      const ivec4 block = quantised[inner * extent.x + position.x];
      EACH(row, TILE) { right.rows[row] = TEXEL(dequantise(block[row])); }
    } else {
      load_tile(right, ivec3(position.x, inner * TILE, position.z));
    }
    accumulate(sums, left, right);
  }
  store_tile(sums, position * ivec3(1, TILE, 1));
}

void normalise(const ivec3 position) {
  vec4 sum = vec4(0), squares = vec4(0);
  int column = int(gl_LocalInvocationID.x);
  while (column < extent.x) {
    const vec4 value = vec4(load(ivec3(column, position.yz)));
    sum += value;
    squares += value * value;
    column += LANES;
  }
  const float mean = dot(sum_over_group(sum), vec4(0.25)) / float(extent.x);
  const vec4 variance = subgroupAdd(squares) / float(extent.x) - pow(mean, 2.0);
  store(position, TEXEL((vec4(load(position)) - mean) * inversesqrt(max(variance, vec4(1e-5)))));
}

void main() {
  const ivec3 position = ivec3(gl_GlobalInvocationID);
  if (is_outside(position)) {
    return;
  }
#if KERNEL == 0
  apply(position);
#elif KERNEL == 1
  add_with_broadcast(position);
#elif KERNEL == 2
  permute(position);
#elif KERNEL == 3
  convolve(position);
#elif KERNEL == 4 || KERNEL == 5
  multiply(position, KERNEL == 5);
#elif KERNEL == 6
  normalise(position);
#else
  store(position, TEXEL(dequantise(quantise(vec4(load(position_of(index_of(position))))))));
#endif
}
