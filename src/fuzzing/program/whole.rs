//! Puts a random program together: its prelude, its functions, and a `main` in which all invocations keep together.

use super::writer::{Dialect, ProgramWriter};
use crate::manifest::target::{Stage, TargetEnv};

const PRELUDE: &str = include_str!("prelude.glsl");
const FUNCTIONS: usize = 4;

/// Every function has these beside its parameters. The matrix holds only small whole numbers.
const LOCALS: &str = "uint z = x ^ 5, c = 0, d = 3; uvec4 v = uvec4(x, y, 1, 2); uint spare[4] = uint[](7, x, 9, y);
PRECISE float f = 1.5; Item other = item; mat2x3 m = mat2x3(1); uvec2 pairs[OPEN]; pairs[0] = uvec2(x, 1); pairs[1] = v.yw;
uint more[OPEN]; more[0] = y; more[1] = 6; Narrow thin = NARROW; f16vec2 halves = f16vec2(1, 2); double precise_sum = 0.5;\n";
const RESULTS: [&str; 24] = [
    "z",
    "c",
    "d",
    "v.x",
    "v.y",
    "v.z",
    "v.w",
    "spare[0]",
    "spare[3]",
    "table[1]",
    "floatBitsToUint(f)",
    "other.a",
    "other.v.y",
    "other.row[1]",
    "uint(m[0].x + 3 * m[0].y + 5 * m[1].z)",
    "pairs[0].y",
    "pairs[1].x",
    "more[0]",
    "lanes[1]",
    "uint(thin.byte + thin.bytes.z)",
    "uint(thin.word + thin.words.y)",
    "uint(thin.wide >> 7)",
    "packFloat2x16(halves)",
    "uint(precise_sum * 2)",
];
const FINAL_RESULTS: [&str; 16] = [
    "y",
    "calls",
    "kept.a",
    "kept.v.z",
    "kept.row[0]",
    "kept.row[2]",
    "item.a",
    "item.v.x",
    "item.row[2]",
    "pick(table, y)",
    "pick_open(lanes, y)",
    "pick(history, y)",
    "grid[1][2]",
    "grid[0][1]",
    "totals[0] + 3 * totals[1]",
    "OWN[1]",
];

/// Steps of a compute shader that all invocations take together.
const TOGETHER: [&str; 8] = [
    "barrier(); note(slots[LANE ^ 1u][0] + slots[3 - LANE][2]); barrier();",
    "y += pass_round(y, 1);",
    "table[y & 3u] = pass_round(table[1], given.x);",
    "barrier(); note(tally); barrier(); atomicAdd(tally, y); barrier(); note(tally); barrier();",
    "barrier(); if (LANE == 0) tally = y; barrier(); y ^= tally; barrier();",
    "{ uint before = OWN[0]; pass_round(y, 2); note(before - OWN[0]); }",
    "unread[LANE] = y; memoryBarrierShared();",
    "[[unroll]] for (uint step = 2; step > 0; step /= 2) { barrier(); if (LANE < step) OWN[1] += slots[LANE + step][1]; } barrier();",
];

/// Steps on a cooperative matrix whose elements are small whole numbers.
const ON_TILES: [&str; 3] = [
    "for (int e = 0; e < tile.length(); e++) tile[e] = float(y + uint(e) & 7u);",
    "{ Tile twice = tile + tile; note(uint(twice[1])); twice[0] = 1.0; note(uint(twice[0] + tile[0])); }",
    "mark(tile, y);",
];
const TILES: &str = "#define Tile coopmat<float, gl_ScopeSubgroup, 4, 4, gl_MatrixUseAccumulator>
void mark(inout Tile own, uint at) { own[at % uint(own.length())] = 5.0; }\n";

pub struct RandomProgram {
    pub text: String,
    pub stage: Stage,
    pub target: TargetEnv,
}

impl RandomProgram {
    /// Unless `is_strict`, no result depends on which invocations run together, nor on the order of operations on
    /// floats. Vulkan lets an optimiser change those, though ours does not.
    pub fn from_choices(bytes: &[u8], is_strict: bool) -> Self {
        let mut writer = ProgramWriter::new(bytes);
        let Dialect {
            is_compute,
            is_recent,
            ..
        } = writer.dialect;
        let has_tiles = is_strict && is_compute && writer.dialect.has_vulkan_memory_model;
        let mut text = writer.heading(is_strict, has_tiles);
        // `main` takes its choices first, so that it is not always the part for which the bytes run out.
        writer.functions = FUNCTIONS;
        let main = writer.main(has_tiles);
        for number in 0..FUNCTIONS {
            text += &writer.function(number);
        }
        Self {
            text: text + &main,
            stage: if is_compute {
                Stage::Compute
            } else {
                Stage::Fragment
            },
            target: if is_recent {
                TargetEnv::Vulkan1_3
            } else {
                TargetEnv::Vulkan1_1
            },
        }
    }
}

impl ProgramWriter<'_> {
    fn heading(&mut self, is_strict: bool, has_tiles: bool) -> String {
        let mut text = String::from("#version 450\n");
        if self.dialect.has_vulkan_memory_model {
            text += "#pragma use_vulkan_memory_model\n";
        }
        let extensions = [
            "EXT_control_flow_attributes",
            "EXT_shader_explicit_arithmetic_types",
            "KHR_memory_scope_semantics",
            "KHR_shader_subgroup_arithmetic",
        ];
        for extension in extensions
            .into_iter()
            .chain(has_tiles.then_some("KHR_cooperative_matrix"))
        {
            text += &format!("#extension GL_{extension} : require\n");
        }
        let is_compute = self.dialect.is_compute;
        let together = if is_strict && is_compute {
            "subgroupInclusiveAdd"
        } else {
            "uint"
        };
        let precise = if is_strict {
            self.one_of(&["", "precise"])
        } else {
            "precise"
        };
        let sharing = self.one_of(&["", "", "", "restrict", "coherent", "volatile"]);
        text += &format!(
            "#define COMPUTE {}\n#define TOGETHER {together}\n",
            u8::from(is_compute)
        );
        text += &format!("#define PRECISE {precise}\n#define SHARING {sharing}\n{PRELUDE}");
        text + if has_tiles { TILES } else { "" }
    }

    fn function(&mut self, number: usize) -> String {
        self.functions = number;
        let table = self.one_of(&["inout", "in"]);
        let lanes = self.one_of(&["inout", "in"]);
        let result = self.sum_of_most(&RESULTS);
        let body = self.block(3, 6);
        let parameters = format!(
            "uint x, inout uint y, inout Item item, {table} uint table[4], {lanes} uint lanes[OPEN]"
        );
        format!("uint f{number}({parameters}) {{\n{LOCALS}{body}return {result};\n}}\n")
    }

    fn main(&mut self, has_tiles: bool) -> String {
        let mut text = String::from(
            "void main() {
uint i = ME, y = src[i], table[4] = made(y), lanes[OPEN];
Item item = Item(i, given.xyz, uint[](src[i + 1], 8, given.w));
OWN = uint[](i, y, 7); fill(lanes, i); fill(totals, y);\n",
        );
        text += match self.dialect.is_compute {
            true => "if (LANE == 0) tally = 0;\nbarrier();\n",
            // A derivative needs the whole quad, so it comes before any discard.
            false => "y += uint(dFdx(gl_FragCoord.x * float(given.x & 7u)));\n",
        };
        text += if has_tiles {
            "Tile tile = Tile(2.0);\n"
        } else {
            ""
        };
        text += "note(f3(src[i + 2], y, item, table, lanes));\n";
        text += &self.uniform_steps(2, has_tiles);
        text += "note(f2(3, y, item, table, lanes));\n";
        text += &format!("note({});\n", self.sum_of_most(&FINAL_RESULTS));
        text += if has_tiles {
            "note(uint(tile[0] + 8 * tile[1]));\n"
        } else {
            ""
        };
        if !self.dialect.is_compute {
            text += "colour = uvec4(sum, mine.a + mine.row[1], mine.v.y, uint(narrow.wide) + narrow.byte);\n";
        }
        text + "}\n"
    }

    /// Writes statements of `main`, with branches and loops that all invocations take alike.
    fn uniform_steps(&mut self, depth: usize, has_tiles: bool) -> String {
        let mut text = String::new();
        for _ in 0..self.below(4) {
            text += &match self.below(if depth == 0 { 5 } else { 8 }) {
                4 if has_tiles => self.one_of(&ON_TILES).into(),
                1..=4 if self.dialect.is_compute => self.one_of(&TOGETHER).into(),
                5 => {
                    let condition = self.one_of(&[
                        "given.x > 1u",
                        "OPEN > 2u",
                        "always(y)",
                        "shapes[0].rank < 3u",
                    ]);
                    let if_true = self.uniform_steps(depth - 1, has_tiles);
                    format!(
                        "if ({condition}) {{\n{if_true}}} else {{\n{}}}",
                        self.uniform_steps(depth - 1, has_tiles)
                    )
                }
                6 | 7 => {
                    let hint = self.one_of(&["", "[[unroll]]"]);
                    let turns = self.one_of(&["2u", "OPEN", "(given.y & 3u)"]);
                    let body = self.uniform_steps(depth - 1, has_tiles);
                    format!(
                        "{hint} for (uint u{depth} = 0; u{depth} < {turns}; u{depth}++) {{\n{body}}}"
                    )
                }
                _ => {
                    let function = self.below(self.functions);
                    let table = self.one_of(&["table", "history"]);
                    format!(
                        "note(f{function}(y, y, item, {table}, {}));",
                        self.one_of(&["lanes", "totals"])
                    )
                }
            };
            text += "\n";
        }
        text
    }
}
