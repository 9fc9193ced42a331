//! Writes random expressions.

use super::writer::ProgramWriter;

const LOOK_UPS: [&str; 12] = [
    "PRIMES[@ % 5]",
    "SAMPLES[@ & 1u].row[@ % 3]",
    "pick($A, @)",
    "pick_open($O, @)",
    "spoil($A, @)",
    "spoil_open($O, @)",
    "made(@)[@ & 3u]",
    "size_of(shapes[@ & 1u], @)",
    "step_of(shapes[1], @)",
    "fetch(atlas, @)",
    "textureLod(atlas, vec2(@ & 3u, 1) / 4 + 0.0625, 0).y",
    "uint(textureSize(atlas, 0)[@ & 1u])",
];
/// Only a compute shader has these.
const ATOMICS: [&str; 6] = [
    "atomicAdd(OWN[1], @)",
    "atomicMax(MINE.a, @)",
    "atomicCompSwap(OWN[2], 7u, @)",
    "atomicExchange(MINE.row[@ % 3], @)",
    "imageAtomicXor(picture, TEXEL, @)",
    "imageLoad(picture, TEXEL).x",
];

impl ProgramWriter<'_> {
    fn index(&mut self, length: usize) -> String {
        match self.below(8) {
            0..=4 => self.below(length).to_string(),
            5 | 6 if self.loops > 0 => format!("k{} % {length}", self.below(self.loops)),
            _ => format!("{} % {length}", self.one_of(&["x", "y", "z", "OPEN"])),
        }
    }

    fn array(&mut self) -> &'static str {
        self.one_of(&["table", "spare", "history"])
    }

    /// Gives an array whose length is a specialisation constant.
    fn open_array(&mut self) -> &'static str {
        self.one_of(&["lanes", "more", "totals"])
    }

    pub fn place(&mut self) -> String {
        let item = self.one_of(&["item", "other", "kept", "MINE"]);
        match self.below(16) {
            12 => format!("{}[{}]", self.array(), self.index(4)),
            13 | 14 => format!("{}[{}]", self.open_array(), self.index(2)),
            15 => format!("grid[{}][{}]", self.index(2), self.index(3)),
            0..=2 => self.one_of(&["x", "y", "z", "calls"]).into(),
            8 | 9 => self.one_of(&["c", "d"]).into(),
            10 => format!("OWN[{}]", self.index(3)),
            11 => format!("pairs[{}][{}]", self.index(2), self.index(2)),
            3 => format!("v[{}]", self.index(4)),
            4 => format!("spare[{}]", self.index(4)),
            5 => format!("{item}.a"),
            6 => format!("{item}.v[{}]", self.index(3)),
            _ => format!("{item}.row[{}]", self.index(3)),
        }
    }

    pub fn call(&mut self, depth: usize) -> String {
        if self.functions == 0 {
            return "OPEN".into();
        }
        let number = self.below(self.functions);
        let x = self.number(depth);
        let y = self.one_of(&["y", "z", "v.z"]);
        let item = self.one_of(&["item", "other"]);
        format!(
            "f{number}({x}, {y}, {item}, {}, {})",
            self.array(),
            self.open_array()
        )
    }

    pub fn number(&mut self, depth: usize) -> String {
        let less = depth.saturating_sub(1);
        match self.below(if depth == 0 { 5 } else { 24 }) {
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
                    "SUM",
                    "uint(NARROW.bytes.y)",
                    "uint(thin.word)",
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
                let function = self.one_of(&["min", "max"]);
                let ty = self.one_of(&["int", "uint"]);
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
            19 | 20 => self.filled(&LOOK_UPS, less),
            21 if self.dialect.is_compute => self.filled(&ATOMICS, less),
            _ => self.call(less),
        }
    }

    /// Fills one of `patterns`: each `@` with a number, each `$A` with an array of four, and each `$O` with one of `OPEN`.
    pub fn filled(&mut self, patterns: &[&str], depth: usize) -> String {
        let mut text = String::new();
        let mut characters = self.one_of(patterns).chars();
        while let Some(character) = characters.next() {
            match character {
                '@' => text += &self.number(depth),
                '$' if characters.next() == Some('A') => text += self.array(),
                '$' => text += self.open_array(),
                _ => text.push(character),
            }
        }
        text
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

    pub fn vector(&mut self, depth: usize) -> String {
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

    pub fn condition(&mut self, depth: usize) -> String {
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
}
