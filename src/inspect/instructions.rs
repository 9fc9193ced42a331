//! Compares two modules instruction by instruction, whatever their ids are.
//!
//! Instructions are first lined up by their shape: everything but the ids, with types and constants spelt out.
//! That pairs the ids of one module with those of the other, and the lines are then compared under those pairs.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use rspirv::spirv::{GlslStd450Op, Op};
use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices_deadline};

use crate::diagnostic::printable;
use crate::spirv::grammar::{self, Operand};
use crate::spirv::{Index, Instruction, Module};

/// After this the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Hash)]
enum Token {
    Id(u32),
    Text(String),
}

struct Line {
    result: Option<u32>,
    tokens: Vec<Token>,
    global: bool,
    /// Names and decorations, whose order says nothing.
    unordered: bool,
}

/// A unified diff; `None` when the modules differ in nothing but their ids.
pub fn diff_modules(old: (&str, &Module), new: (&str, &Module)) -> Option<String> {
    let indexes = [Index::new(old.1), Index::new(new.1)];
    let lines = [lines(&indexes[0]), lines(&indexes[1])];
    let mut names = [HashMap::new(), HashMap::new()];
    let mut used = HashSet::new();
    let mut name = |side: usize, id: u32| {
        let stem: String =
            indexes[side].name(id, None).chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
        let stem = if stem.is_empty() { id.to_string() } else { stem };
        let numbered = [format!("%{stem}"), format!("%{stem}.{id}")]
            .into_iter()
            .chain((1..).map(|n| format!("%{stem}.{id}.{n}")));
        numbered.into_iter().find(|candidate| used.insert(candidate.clone())).unwrap_or_default()
    };
    let partners = pair_ids(&lines);
    for id in lines[0].iter().filter_map(|line| line.result) {
        names[0].insert(id, name(0, id));
    }
    for id in lines[1].iter().filter_map(|line| line.result) {
        let shared = partners.get(&id).and_then(|partner| names[0].get(partner)).cloned();
        names[1].insert(id, shared.unwrap_or_else(|| name(1, id)));
    }
    let [a, b] = [0, 1].map(|side| render(indexes[side].module, &lines[side], &names[side]));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&a, &b);
    (a != b).then(|| diff.unified_diff().header(old.0, new.0).to_string())
}

/// For ids of the second module, the id of the first that plays the same part.
fn pair_ids(lines: &[Vec<Line>; 2]) -> HashMap<u32, u32> {
    let [a, b] = lines.each_ref().map(|lines| shapes(lines));
    let [keys_a, keys_b] =
        [&a, &b].map(|shapes| shapes.iter().map(|(shape, ..)| *shape).collect::<Vec<u64>>());
    let mut partners = HashMap::new();
    for op in
        capture_diff_slices_deadline(Algorithm::Myers, &keys_a, &keys_b, Some(Instant::now() + PATIENCE))
    {
        // A changed instruction keeps its name too, so that its uses do not all show as changes.
        if matches!(op, DiffOp::Equal { .. } | DiffOp::Replace { .. }) {
            partners
                .extend(b[op.new_range()].iter().zip(&a[op.old_range()]).map(|(new, old)| (new.1, old.1)));
        }
    }
    partners
}

/// The shape and the id of each instruction that has a result.
fn shapes(lines: &[Line]) -> Vec<(u64, u32)> {
    let mut of_global = HashMap::new();
    let shape = |line: &Line| {
        let mut hasher = DefaultHasher::new();
        for token in &line.tokens {
            match token {
                Token::Id(id) => of_global.get(id).hash(&mut hasher),
                text => text.hash(&mut hasher),
            }
        }
        let (shape, id) = (hasher.finish(), line.result?);
        of_global.extend(line.global.then_some((id, shape)));
        Some((shape, id))
    };
    lines.iter().filter_map(shape).collect()
}

fn lines(index: &Index) -> Vec<Line> {
    let mut global = true;
    let line = |at: Instruction| {
        global &= !at.is(Op::Function);
        let name = grammar::opcode_name(at.opcode);
        let unordered = name.contains("Name") || name.contains("Decorate");
        let mut line = Line { result: None, tokens: vec![Token::Text(name)], global, unordered };
        index.operands(&at, |word, operand| match operand {
            Operand::Result(id) => line.result = Some(id),
            Operand::ResultType(id) | Operand::Id(_, id) => line.tokens.push(Token::Id(id)),
            Operand::Enumerant(value) => line.tokens.push(Token::Text(value.to_string())),
            Operand::String => line.tokens.push(Token::Text(format!("{:?}", at.string(word)))),
            Operand::Literal(value) => line.tokens.push(Token::Text(literal(index, &at, word, value))),
        });
        line
    };
    index.module.instructions().map(line).collect()
}

fn literal(index: &Index, at: &Instruction, word: usize, value: u32) -> String {
    let is_float = || {
        index.defined_as(at.word(0), Op::TypeFloat).is_some_and(|ty| ty.word(1) == 32)
            && !f32::from_bits(value).is_nan()
    };
    let from_glsl =
        || word == 3 && index.definition(at.word(2)).is_some_and(|set| set.string(1) == "GLSL.std.450");
    match at.op() {
        Some(Op::Constant | Op::SpecConstant) if is_float() => format!("{:?}", f32::from_bits(value)),
        Some(Op::ExtInst) if from_glsl() => {
            GlslStd450Op::from_u32(value).map_or(value.to_string(), |function| format!("{function:?}"))
        }
        _ => value.to_string(),
    }
}

fn render(module: &Module, lines: &[Line], names: &HashMap<u32, String>) -> String {
    let name = |id: &u32| names.get(id).cloned().unwrap_or_else(|| format!("%undefined.{id}"));
    let text = |line: &Line| {
        let tokens = line.tokens.iter().map(|token| match token {
            Token::Id(id) => name(id),
            Token::Text(text) => text.clone(),
        });
        printable(&line.result.iter().map(|id| name(id) + " =").chain(tokens).collect::<Vec<_>>().join(" "))
            + "\n"
    };
    let mut out = format!("; SPIR-V {}\n", module.version());
    for run in lines.chunk_by(|a, b| a.unordered && b.unordered) {
        let mut texts: Vec<String> = run.iter().map(text).collect();
        texts.sort();
        out.extend(texts);
    }
    out
}
