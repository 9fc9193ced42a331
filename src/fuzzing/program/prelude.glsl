// What every random program starts with. Its dialect defines COMPUTE, TOGETHER, PRECISE and SHARING before this.

layout(constant_id = 0) const uint OPEN = 3;

struct Item { uint a; uvec3 v; uint row[3]; };
struct Narrow { uint8_t byte; int16_t word; u8vec4 bytes; i16vec2 words; uint64_t wide; };
struct Shape { uint rank; uvec4 sizes[2]; uint steps[3]; };

layout(binding = 1) readonly buffer In { uint src[]; };
layout(binding = 4) uniform Shapes { Shape shapes[2]; layout(row_major) mat2x3 turn; };
layout(binding = 5) uniform usampler2D atlas;
layout(push_constant) uniform Settings { uvec4 given; };

// Each invocation has a sum, a texel, an item and a row of its own. A fragment keeps them in private variables.
#if COMPUTE
layout(local_size_x = 4) in;
layout(binding = 0) SHARING buffer Out { uint dst[]; };
layout(binding = 2) SHARING buffer Items { Item items[8]; Narrow narrows[8]; };
layout(binding = 3, r32ui) uniform uimage2D picture;
shared uint slots[4][3];
shared uint tally;
shared uint unread[4];
#define ME gl_GlobalInvocationID.x
#define LANE gl_LocalInvocationIndex
#define SUM dst[ME]
#define MINE items[ME]
#define NARROW narrows[ME]
#define OWN slots[LANE]
#define TEXEL ivec2(ME & 3u, ME >> 2)
#else
layout(location = 0) out uvec4 colour;
uint sum = 0;
Item mine = Item(9, uvec3(8), uint[](7, 6, 5));
Narrow narrow = Narrow(uint8_t(1), int16_t(-2), u8vec4(3), i16vec2(-4), 5ul);
uint own[3];
#define ME (uint(gl_FragCoord.x) + 8u * uint(gl_FragCoord.y) & 63u)
#define SUM sum
#define MINE mine
#define NARROW narrow
#define OWN own
#endif

const uint PRIMES[5] = uint[](2, 3, 5, 7, 11);
const Item SAMPLES[2] = Item[](Item(1, uvec3(2, 3, 4), uint[](5, 6, 7)), Item(8, uvec3(9), uint[](10, 11, 12)));

uint calls = 1;
Item kept = Item(2, uvec3(3), uint[](4, 5, 6));
uint history[4] = uint[](1, 2, 3, 4);
uint grid[2][3] = uint[2][3](uint[](1, 2, 3), uint[](4, 5, 6));
uint totals[OPEN];
// It is filled anew before each use.
uint scratch[OPEN];

void note(uint value) { SUM = SUM * 31 + value; }
bool never() { int on = 0; return on == 1; }
bool always(uint unused) { int on = 0; return on <= 0; }

uint pick(const uint from[4], uint i) { return from[i & 3u]; }
uint pick_open(const uint from[OPEN], uint i) { return from[i % OPEN]; }
uint spoil(uint copy[4], uint i) { copy[i & 3u] += 9; return copy[1] + copy[2]; }
uint spoil_open(uint copy[OPEN], uint i) { copy[i % OPEN] += 9; return copy[0] + 3 * copy[1]; }
void fill(out uint to[OPEN], uint seed) { [[unroll]] for (uint i = 0; i < OPEN; i++) to[i] = seed + i; }
void assign(out uint to[OPEN], uint from[OPEN]) { for (uint i = 0; i < OPEN; i++) to[i] = from[i]; }
void exchange(inout uint a[4], inout uint b[4], uint i) { uint was = a[i & 3u]; a[i & 3u] = b[1]; b[i & 1u] = was; }
void bump_row(inout uint row[3], uint i) { row[i % 3]++; }
void shift_history(const uint from[4], uint count) { for (uint i = 0; i < count % 4; i++) history[i + 1] = from[i]; }
uint[4] made(uint seed) { uint all[4]; for (uint i = 0; i < 4; i++) all[i] = seed ^ i; return all; }
uint size_of(Shape shape, uint i) { return shape.sizes[i >> 2 & 1u][i & 3u] + shape.rank; }
uint step_of(const Shape shape, uint i) { return shape.steps[i % 3]; }
uint fetch(usampler2D from, uint i) { if (i % 5 == 0) return 0u; return texelFetch(from, ivec2(i & 3u, 1), 0).x; }
mat2x3 small(mat2x3 any) { return mat2x3(vec3(floatBitsToUint(any[0]) >> 20 & 7u), vec3(floatBitsToUint(any[1]) >> 21 & 7u)); }

#if COMPUTE
// All invocations must call it together.
uint pass_round(uint value, uint by) {
  barrier();
  OWN[0] = value;
  barrier();
  uint theirs = slots[LANE + by & 3u][0];
  barrier();
  return theirs;
}
#endif
