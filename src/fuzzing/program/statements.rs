//! Writes random statements, with branches, loops and jumps.

use super::writer::ProgramWriter;

const ON_ARRAYS: [&str; 12] = [
    "$A = $A;",
    "$A = made(@);",
    "exchange($A, $A, @);",
    "shift_history($A, @);",
    "fill($O, @);",
    "assign($O, $O);",
    "{ uint was[4] = $A; $A[@ & 3u] = @; z += pick(was, @); }",
    "{ uint seed = @; for (uint e = 0; e < OPEN; e++) scratch[e] = seed + e; z += scratch[z % OPEN]; }",
    "bump_row(grid[@ & 1u], @);",
    "bump_row(other.row, @);",
    "grid[0] = grid[@ & 1u];",
    "other = SAMPLES[@ & 1u];",
];
const ON_MATRICES: [&str; 7] = [
    "m[0][1] = float(@ & 15u);",
    "m[x & 1u].z = float(@ & 15u);",
    "m[0] = vec3(@ & 15u, 2, m[1].x);",
    "m = mat2x3(m[1], m[0].zxy);",
    "m = small(turn);",
    "m = small(outerProduct(m[0] + 1, vec2(1, 1 + (@ & 3u))) * mat2(1, 2, 3, 4));",
    "m = transpose(mat3x2(transpose(m)[@ % 3], 1, 2, 3, 4));",
];
const ON_OTHER_WIDTHS: [&str; 9] = [
    "thin.byte += uint8_t(@);",
    "thin.bytes[@ & 3u] = uint8_t(@);",
    "thin.words = thin.words.yx * int16_t(@) - thin.word;",
    "thin.word = int16_t(@) >> 2;",
    "thin.wide = thin.wide * 0x100000001ul + @;",
    "NARROW = thin;",
    "thin = Narrow(uint8_t(200), int16_t(-3), u8vec4(1, 2, 3, 250), i16vec2(-1, 9), 1ul << 40);",
    "halves = f16vec2(halves.y, float16_t(@ & 15u) * 0.5hf);",
    "precise_sum = double(@ >> 2) + 0.5;",
];
const OTHERS: [&str; 2] = [
    "{ uvec2 pair = pairs[1]; pair.y = @; pairs[0] = pair; }",
    "umulExtended(@, @, c, d);",
];
const OF_COMPUTE: [&str; 3] = [
    "imageStore(picture, TEXEL, uvec4(@));",
    "{ uint before = MINE.a; MINE.a = @; z += before - MINE.a; }",
    "{ uint before = OWN[1]; atomicOr(OWN[1], @); z += before - OWN[1]; }",
];
const OF_FRAGMENTS: [&str; 2] = [
    "if (@ % 7 == 3) discard;",
    "if (ME % 5 == 1) { note(@); discard; }",
];

impl ProgramWriter<'_> {
    /// It may end with a jump.
    pub fn block(&mut self, depth: usize, most: usize) -> String {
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
        match self.below(if depth == 0 { 15 } else { 23 }) {
            8 => self.filled(&OTHERS, 1),
            10 | 11 => self.filled(&ON_ARRAYS, 1),
            12 => self.filled(&ON_MATRICES, 1),
            13 => self.filled(&ON_OTHER_WIDTHS, 1),
            14 if self.dialect.is_compute => self.filled(&OF_COMPUTE, 1),
            14 => self.filled(&OF_FRAGMENTS, 1),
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
                    "other = MINE;",
                    "MINE = item;",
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
            15 | 16 => format!("if ({}) {{\n{}}}", self.condition(1), self.block(less, 3)),
            17 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.condition(1),
                self.block(less, 2),
                self.block(less, 2)
            ),
            18 => self.switch(less),
            _ => self.repeat(less),
        }
    }

    fn switch(&mut self, depth: usize) -> String {
        let selector = self.number(1);
        let outer = std::mem::replace(&mut self.can_break, true);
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
        let k = format!("k{}", self.loops);
        let turns = self.one_of(&["0u", "1u", "2u", "3u", "OPEN", "(x & 3u)"]);
        let form = self.below(12);
        let extra = self.call(0);
        let outer = std::mem::replace(&mut self.can_break, true);
        self.loops += 1;
        let body = self.block(depth, 3);
        self.loops -= 1;
        self.can_break = outer;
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
            9 => format!("{{ uint {k} = 0; [[unroll]] do {{\n{body}}} while (++{k} < {turns}); }}"),
            _ => format!("[[unroll]] for (uint {k} = 0; {k} < {turns}; {k}++) {{\n{body}}}"),
        }
    }
}
