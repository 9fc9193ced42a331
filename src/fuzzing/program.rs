//! Writes a random compute shader whose every result is defined. Its choices come from a fuzzer's bytes.

const PREAMBLE: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint OPEN = 3;
layout(binding = 0) buffer Out { uint dst[]; };
layout(binding = 1) readonly buffer In { uint src[]; };
layout(push_constant) uniform Settings { uvec4 given; };
struct Item { uint a; uvec3 v; uint row[3]; };
uint calls = 1;
Item kept = Item(2, uvec3(3), uint[](4, 5, 6));
void note(uint value) { dst[gl_GlobalInvocationID.x] = dst[gl_GlobalInvocationID.x] * 31 + value; }
";

/// Every function has these beside its parameters `x`, `y` and `item`.
const LOCALS: &str = "uint z = x ^ 5; uvec4 v = uvec4(x, y, 1, 2); uint table[4] = uint[](7, x, 9, y); float f = 1.5; Item other = item;\n";
const RESULT: &str = "z + v.x + 3 * v.y + 5 * v.z + 7 * v.w + table[0] + 3 * table[3] + floatBitsToUint(f) + other.a + other.v.y + other.row[1]";
const FUNCTIONS: usize = 4;

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// Those that may be called.
    functions: usize,
    /// The counters of the loops around.
    loops: usize,
    can_break: bool,
}

pub fn from_choices(bytes: &[u8]) -> String {
    let mut writer = Writer {
        bytes: bytes.iter(),
        functions: 0,
        loops: 0,
        can_break: false,
    };
    let mut text = PREAMBLE.to_owned();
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
  note(f3(src[i + 2], y, item)); note(f2(3, y, item));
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
        let item = self.one_of(&["item", "other", "kept"]);
        match self.below(8) {
            0..=2 => self.one_of(&["x", "y", "z", "calls"]).into(),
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
            self.below(if depth == 0 { 5 } else { 16 }),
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
                    "dst[gl_GlobalInvocationID.x]",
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
            14 => format!("subgroupInclusiveAdd({})", self.number(less)),
            _ => self.call(less),
        }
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
        match self.below(if depth == 0 { 3 } else { 6 }) {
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
            3 => format!("!({})", self.condition(less)),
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
        match self.below(if depth == 0 { 8 } else { 14 }) {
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
            8 | 9 => format!("if ({}) {{\n{}}}", self.condition(1), self.block(less, 3)),
            10 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.condition(1),
                self.block(less, 2),
                self.block(less, 2)
            ),
            11 => self.switch(less),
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
        let (form, extra) = (self.below(7), self.call(0));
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
            _ => format!("[[unroll]] for (uint {k} = 0; {k} < {turns}; {k}++) {{\n{body}}}"),
        }
    }
}
