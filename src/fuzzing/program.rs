//! Writes a random compute shader whose every result is defined. Its choices come from a fuzzer's bytes.

const EXTENSIONS: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
";

/// Each invocation has a texel, an item and a row of `slots` of its own.
const PREAMBLE: &str = "layout(local_size_x = 4) in;
layout(constant_id = 0) const uint OPEN = 3;
struct Item { uint a; uvec3 v; uint row[3]; };
layout(binding = 0) buffer Out { uint dst[]; };
layout(binding = 1) readonly buffer In { uint src[]; };
layout(binding = 2) buffer Items { Item items[8]; };
layout(binding = 3, r32ui) uniform uimage2D picture;
layout(push_constant) uniform Settings { uvec4 given; };
#define ME gl_GlobalInvocationID.x
#define TEXEL ivec2(ME & 3u, ME >> 2)
#define OWN slots[gl_LocalInvocationIndex]
shared uint slots[4][3];
uint calls = 1;
Item kept = Item(2, uvec3(3), uint[](4, 5, 6));
void note(uint value) { dst[ME] = dst[ME] * 31 + value; }
bool never() { int on = 0; return on == 1; }
bool always(uint unused) { int on = 0; return on <= 0; }
";

/// Every function has these beside its parameters `x`, `y` and `item`. The matrix holds only small whole numbers.
const LOCALS: &str = "uint z = x ^ 5, c = 0, d = 3; uvec4 v = uvec4(x, y, 1, 2); uint table[4] = uint[](7, x, 9, y);
precise float f = 1.5; Item other = item; mat2x3 m = mat2x3(1); uvec2 pairs[OPEN]; pairs[0] = uvec2(x, 1); pairs[1] = v.yw;\n";
const RESULT: &str = "z + 3 * c + 5 * d + v.x + 3 * v.y + 5 * v.z + 7 * v.w + table[0] + 3 * table[3] + floatBitsToUint(f) + other.a \
+ other.v.y + other.row[1] + uint(m[0].x + 3 * m[0].y + 5 * m[1].z) + pairs[0].y + 3 * pairs[1].x";
const STORES: [&str; 7] = [
    "m[0][1] = float(@ & 15u);",
    "m[x & 1u].z = float(@ & 15u);",
    "m[0] = vec3(@ & 15u, 2, m[1].x);",
    "m = mat2x3(m[1], m[0].zxy);",
    "{ uvec2 pair = pairs[1]; pair.y = @; pairs[0] = pair; }",
    "imageStore(picture, TEXEL, uvec4(@));",
    "umulExtended(@, @, c, d);",
];
const FUNCTIONS: usize = 4;

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// Those that may be called.
    functions: usize,
    /// The counters of the loops around.
    loops: usize,
    can_break: bool,
}

/// Without `has_subgroups`, no result depends on which invocations run together. Vulkan lets an optimiser change that,
/// though ours does not.
pub fn from_choices(bytes: &[u8], has_subgroups: bool) -> String {
    let mut writer = Writer {
        bytes: bytes.iter(),
        functions: 0,
        loops: 0,
        can_break: false,
    };
    let together = if has_subgroups {
        "subgroupInclusiveAdd"
    } else {
        "uint"
    };
    let mut text = format!("{EXTENSIONS}#define TOGETHER {together}\n{PREAMBLE}");
    for number in 0..FUNCTIONS {
        writer.functions = number;
        let body = writer.block(3, 6);
        text += &format!(
            "uint f{number}(uint x, inout uint y, inout Item item) {{\n{LOCALS}{body}return {RESULT};\n}}\n"
        );
    }
    text + "void main() {
  uint i = gl_GlobalInvocationID.x, y = src[i];
  Item item = Item(i, given.xyz, uint[](src[i + 1], 8, given.w));
  OWN = uint[](i, y, 7);
  note(f3(src[i + 2], y, item));
  barrier();
  note(slots[gl_LocalInvocationIndex ^ 1u][0] + slots[3 - gl_LocalInvocationIndex][2]);
  barrier();
  note(f2(3, y, item)); note(OWN[1]);
  note(y + calls + kept.a + kept.v.z + kept.row[0] + kept.row[2] + item.a + item.v.x + item.row[2]);
}"
}

impl Writer<'_> {
    /// Zero once the bytes are spent, which always leads to the shortest text.
    fn below(&mut self, count: usize) -> usize {
        self.bytes
            .next()
            .map_or(0, |&byte| usize::from(byte) % count)
    }

    fn one_of<'t>(&mut self, texts: &[&'t str]) -> &'t str {
        texts[self.below(texts.len())]
    }

    fn index(&mut self, length: usize) -> String {
        match self.below(8) {
            0..=4 => self.below(length).to_string(),
            5 | 6 if self.loops > 0 => format!("k{} % {length}", self.below(self.loops)),
            _ => format!("{} % {length}", self.one_of(&["x", "y", "z", "OPEN"])),
        }
    }

    fn place(&mut self) -> String {
        let item = self.one_of(&["item", "other", "kept", "items[ME]"]);
        match self.below(12) {
            0..=2 => self.one_of(&["x", "y", "z", "calls"]).into(),
            8 | 9 => self.one_of(&["c", "d"]).into(),
            10 => format!("OWN[{}]", self.index(3)),
            11 => format!("pairs[{}][{}]", self.index(2), self.index(2)),
            3 => format!("v[{}]", self.index(4)),
            4 => format!("table[{}]", self.index(4)),
            5 => format!("{item}.a"),
            6 => format!("{item}.v[{}]", self.index(3)),
            _ => format!("{item}.row[{}]", self.index(3)),
        }
    }

    fn call(&mut self, depth: usize) -> String {
        if self.functions == 0 {
            return "OPEN".into();
        }
        let (number, x) = (self.below(self.functions), self.number(depth));
        format!(
            "f{number}({x}, {}, {})",
            self.one_of(&["y", "z", "v.z"]),
            self.one_of(&["item", "other"])
        )
    }

    fn number(&mut self, depth: usize) -> String {
        let (choice, less) = (
            self.below(if depth == 0 { 5 } else { 21 }),
            depth.saturating_sub(1),
        );
        match choice {
            0 => self
                .one_of(&["0u", "1u", "2u", "3u", "31u", "0x80000000u", "0xffffffffu"])
                .into(),
            1 if self.loops > 0 => format!("k{}", self.below(self.loops)),
            1..=3 => self.place(),
            4 => self
                .one_of(&[
                    "given.x",
                    "OPEN",
                    "src[x & 63]",
                    "dst[ME]",
                    "imageLoad(picture, TEXEL).x",
                    "uint((m * vec2(1, 2)).y)",
                    "uint(transpose(m)[2].y)",
                    "floatBitsToUint(f)",
                ])
                .into(),
            5..=7 => format!(
                "({} {} {})",
                self.number(less),
                self.one_of(&["+", "-", "*", "&", "|", "^"]),
                self.number(less)
            ),
            8 => format!(
                "({} {} ({} | 1u))",
                self.number(less),
                self.one_of(&["/", "%"]),
                self.number(less)
            ),
            9 => format!(
                "uint({}({}) {} ({} & 31u))",
                self.one_of(&["int", "uint"]),
                self.number(less),
                self.one_of(&["<<", ">>"]),
                self.number(less)
            ),
            10 => format!(
                "({} ? {} : {})",
                self.condition(less),
                self.number(less),
                self.number(less)
            ),
            11 => {
                let (function, ty) = (self.one_of(&["min", "max"]), self.one_of(&["int", "uint"]));
                format!(
                    "uint({function}({ty}({}), {ty}({})))",
                    self.number(less),
                    self.number(less)
                )
            }
            12 => format!(
                "uint({}int({}) / 3)",
                self.one_of(&["", "-", "~"]),
                self.number(less)
            ),
            13 => format!("{}[{}]", self.vector(less), self.index(4)),
            14 => format!("TOGETHER({})", self.number(less)),
            15 | 16 => self.of_other_width(less),
            17 => self.built_in(less),
            18 => {
                let (ty, depth) = [("float", 2), ("double", 2), ("float16_t", 1)][self.below(3)];
                format!("uint(int({ty}(4) * {}))", self.exact(ty, depth))
            }
            _ => self.call(less),
        }
    }

    /// Fills each `@` of one of `patterns` with a number.
    fn filled(&mut self, patterns: &[&str], depth: usize) -> String {
        let mut pieces = self.one_of(patterns).split('@');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| text + &self.number(depth) + piece)
    }

    fn of_other_width(&mut self, depth: usize) -> String {
        let ty = self.one_of(&[
            "uint8_t", "int8_t", "uint16_t", "int16_t", "uint64_t", "int64_t",
        ]);
        let operator = self.one_of(&["+", "-", "*", "&", "^"]);
        let patterns = [
            "uint(T(@) # T(@))",
            "uint(int(T(@) # T(-3)) >> 4)",
            "uint(uint64_t(T(@) # T(@)) >> 29)",
            "uint(T(@) >> 3)",
            "uint(T(@) << 5)",
            "uint(T(@) / T(5))",
            "uint(T(@) < T(@))",
            "uint(max(T(@), T(-2)))",
            "uint(-(T(@) # T(7)))",
            "pack32(u8vec4(@, 1, @, 200))",
            "pack32(u16vec2(i16vec2(@, -2)))",
            "uint(unpack8(@).z)",
            "unpack32(pack64(uvec2(@, @)) * 3ul).y",
        ];
        let patterns = patterns.map(|pattern| pattern.replace('T', ty).replace('#', operator));
        self.filled(&patterns.each_ref().map(String::as_str), depth)
    }

    fn built_in(&mut self, depth: usize) -> String {
        let patterns = [
            "uint(abs(int(@) >> 1))",
            "uint(sign(int(@)))",
            "uint(clamp(int(@), -5, 9))",
            "clamp(@, 2u, 0x80000001u)",
            "uint(bitCount(@) + findLSB(@) + findMSB(@))",
            "bitfieldExtract(@, 3, 9)",
            "uint(bitfieldExtract(int(@), 0, 5))",
            "bitfieldInsert(@, @, 4, 8)",
            "mix(@, @, @ > 2u)",
            "uaddCarry(@, @, c)",
            "uint(int(@) / (int(@ & 7u) + 1))",
            "uint(int(@ >> 1) % (int(@ & 7u) + 1))",
            "uint(all(lessThan(uvec2(@, 1), uvec2(5, @))))",
            "atomicAdd(OWN[1], @)",
            "atomicMax(items[ME].a, @)",
            "atomicCompSwap(OWN[2], 7u, @)",
            "imageAtomicXor(picture, TEXEL, @)",
        ];
        self.filled(&patterns, depth)
    }

    /// A float that every order of operations gives exactly.
    fn exact(&mut self, ty: &str, depth: usize) -> String {
        if depth == 0 {
            return match self.below(2) {
                0 => format!("{ty}({})", self.one_of(&["0", "1", "-1", "0.5", "2", "3"])),
                _ => format!("{ty}({} & 15u)", self.number(0)),
            };
        }
        let patterns = [
            "(A + B)",
            "(A - B)",
            "(A * B)",
            "(-A + B)",
            "(-A / T(2))",
            "min(A, B)",
            "floor(A)",
            "mix(A, B, T(0.5))",
            "fma(A, B, T(1))",
            "clamp(A, T(-1), T(4))",
        ];
        let pattern = self.one_of(&patterns).replace('T', ty);
        let (before, rest) = pattern
            .split_once('A')
            .expect("each pattern has an operand");
        let first = self.exact(ty, depth - 1);
        format!(
            "{before}{first}{}",
            rest.replace('B', &self.exact(ty, depth - 1))
        )
    }

    fn vector(&mut self, depth: usize) -> String {
        match self.below(6) {
            0 => self
                .one_of(&[
                    "v",
                    "given",
                    "v.wzyx",
                    "v.xxzy",
                    "uvec4(1, 2, 3, 4)",
                    "uvec4(0)",
                    "uvec4(1)",
                ])
                .into(),
            1 => format!("uvec4(item.v, {})", self.number(depth)),
            2 => format!(
                "uvec4(v.zy, {}, v.x).{}",
                self.number(depth),
                self.one_of(&["xyzw", "wxxz"])
            ),
            3 => self
                .one_of(&[
                    "uvec4(v.x, v.y, v.z, v.w)",
                    "uvec4(v.y, v.x, v.w, v.w)",
                    "uvec4(x)",
                ])
                .into(),
            _ => format!(
                "({} {} {})",
                self.vector(0),
                self.one_of(&["+", "*", "&"]),
                self.one_of(&["v", "uvec4(1)", "uvec4(0, 1, 1, 7)"])
            ),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let less = depth.saturating_sub(1);
        match self.below(if depth == 0 { 4 } else { 7 }) {
            3 => self
                .one_of(&["never()", "always(x)", "c == 0u", "OPEN > 2u"])
                .into(),
            0 => format!("({} & 1u) == 0u", self.number(depth)),
            1 | 2 => {
                let ty = self.one_of(&["int", "uint"]);
                format!(
                    "{ty}({}) {} {ty}({})",
                    self.number(depth),
                    self.one_of(&["<", "<=", ">", ">=", "==", "!="]),
                    self.number(depth)
                )
            }
            4 => format!("!({})", self.condition(less)),
            _ => format!(
                "(({}) {} ({}))",
                self.condition(less),
                self.one_of(&["&&", "||", "^^"]),
                self.condition(less)
            ),
        }
    }

    /// It may end with a jump.
    fn block(&mut self, depth: usize, most: usize) -> String {
        let count = self.below(most + 1);
        let text: String = (0..count).map(|_| self.statement(depth) + "\n").collect();
        text + &match self.below(12) {
            8 if self.can_break => "break;".into(),
            9 if self.loops > 0 => "continue;".into(),
            10 | 11 if depth < 3 => format!("return {};", self.number(1)),
            _ => String::new(),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let less = depth.saturating_sub(1);
        match self.below(if depth == 0 { 10 } else { 17 }) {
            8 => self.filled(&STORES, 1),
            9 => format!(
                "{} = {};",
                self.one_of(&["c", "d"]),
                self.one_of(&["c", "d", "0u", "4u", "d - c"])
            ),
            0..=2 => format!(
                "{} {} {};",
                self.place(),
                self.one_of(&["=", "+=", "^="]),
                self.number(2)
            ),
            3 => format!("note({});", self.number(2)),
            4 => format!(
                "{} = {}.{};",
                self.one_of(&["v.zx", "v.yw", "other.v.yz"]),
                self.vector(1),
                self.one_of(&["xy", "wx"])
            ),
            5 => self
                .one_of(&[
                    "other = item;",
                    "item = other;",
                    "kept = other;",
                    "other.row = kept.row;",
                    "v = v.yzwx;",
                    "item.v = v.xyz;",
                    "other = items[ME];",
                    "items[ME] = item;",
                    "other.row = OWN;",
                    "OWN = other.row;",
                    "pairs[0] = pairs[1];",
                ])
                .into(),
            6 => {
                let term = match self.below(2) {
                    0 => self
                        .one_of(&["0.5", "3.0", "0.1", "-2.0", "1e-9", "16777216.0"])
                        .into(),
                    _ => format!("float({})", self.number(0)),
                };
                format!(
                    "f = {} {} {term};",
                    self.one_of(&["f", "-f", "1.0"]),
                    self.one_of(&["+", "-", "*"])
                )
            }
            7 => format!("z += {};", self.call(1)),
            10 | 11 => format!("if ({}) {{\n{}}}", self.condition(1), self.block(less, 3)),
            12 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.condition(1),
                self.block(less, 2),
                self.block(less, 2)
            ),
            13 => self.switch(less),
            _ => self.repeat(less),
        }
    }

    fn switch(&mut self, depth: usize) -> String {
        let (selector, outer) = (self.number(1), std::mem::replace(&mut self.can_break, true));
        let mut labels = vec!["case 0u:", "case 1u: case 3u:", "case 2u:"];
        if let place @ 0..=3 = self.below(5) {
            labels.insert(place, "default:");
        }
        let case = |label| {
            format!(
                "{label} {{ z++; {} }} {}\n",
                self.block(depth, 2),
                self.one_of(&["break;", "break;", ""])
            )
        };
        let cases: String = labels.into_iter().map(case).collect();
        self.can_break = outer;
        format!("switch ({selector} % 5u) {{\n{cases}}}")
    }

    fn repeat(&mut self, depth: usize) -> String {
        let (k, turns) = (
            format!("k{}", self.loops),
            self.one_of(&["0u", "1u", "2u", "3u", "OPEN", "(x & 3u)"]),
        );
        let (form, extra) = (self.below(12), self.call(0));
        let outer = std::mem::replace(&mut self.can_break, true);
        self.loops += 1;
        let body = self.block(depth, 3);
        (self.loops, self.can_break) = (self.loops - 1, outer);
        match form {
            0 => format!("for (uint {k} = 0; {k} < {turns}; {k}++) {{\n{body}}}"),
            1 => format!("for (uint {k} = 0; {k} < {turns}; {k}++, calls += {extra}) {{\n{body}}}"),
            2 => format!("{{ uint {k} = 0; do {{\n{body}}} while (++{k} < {turns}); }}"),
            3 => format!(
                "{{ uint {k} = 0; while (true) {{ if ({k}++ >= {turns}) break;\n{body}}} }}"
            ),
            4 => format!(
                "[[unroll]] for (uint {k} = 0; {k} < {turns}; {k} += 1 + (y & 1u)) {{\n{body}}}"
            ),
            5 => format!(
                "{{ uint {k} = {turns}; [[unroll]] while ({k}-- > 0u) {{\n{body}}} z += {k}; }}"
            ),
            6 => format!("[[unroll]] for (uint {k} = {turns}; {k} != 0u; {k}--) {{\n{body}}}"),
            7 => format!(
                "[[unroll]] for (int j{k} = -2; j{k} <= int({turns}); j{k} += 2) {{ uint {k} = uint(j{k} + 2);\n{body}}}"
            ),
            8 => format!(
                "{{ uint {k} = 1; [[unroll]] for (; {turns} >= {k}; {k}++) {{\n{body}}} d += {k}; }}"
            ),
            _ => format!("[[unroll]] for (uint {k} = 0; {k} < {turns}; {k}++) {{\n{body}}}"),
        }
    }
}
