//! Compares two modules instruction by instruction, whatever their ids are.
//!
//! Instructions are first lined up by their shape: everything but the ids, with types and constants spelt out.
//! That pairs the ids of one module with those of the other, and the lines are then compared under those pairs.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use rspirv::spirv::Op;
use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices_deadline};

use crate::spirv::binary::{Encoded, Id, Module, Operand};
use crate::spirv::ir::{Index, Instruction};
use crate::support::diagnostic::printable;

/// After this the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Hash)]
enum Token {
    Id(Id),
    Text(String),
}

struct Line {
    result: Option<Id>,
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
    let mut name = |side: usize, id: Id| {
        let stem: String = indexes[side]
            .name(id, None)
            .chars()
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .collect();
        let stem = if stem.is_empty() {
            id.0.to_string()
        } else {
            stem
        };
        let numbered = [format!("%{stem}"), format!("%{stem}.{}", id.0)]
            .into_iter()
            .chain((1..).map(|n| format!("%{stem}.{}.{n}", id.0)));
        numbered
            .into_iter()
            .find(|candidate| used.insert(candidate.clone()))
            .unwrap_or_default()
    };
    let partners = pair_ids(&lines);
    for id in lines[0].iter().filter_map(|line| line.result) {
        names[0].insert(id, name(0, id));
    }
    for id in lines[1].iter().filter_map(|line| line.result) {
        let shared = partners
            .get(&id)
            .and_then(|partner| names[0].get(partner))
            .cloned();
        names[1].insert(id, shared.unwrap_or_else(|| name(1, id)));
    }
    let [a, b] = [0, 1].map(|side| render(indexes[side].module, &lines[side], &names[side]));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&a, &b);
    (a != b).then(|| diff.unified_diff().header(old.0, new.0).to_string())
}

/// For ids of the second module, the id of the first that plays the same part.
fn pair_ids(lines: &[Vec<Line>; 2]) -> HashMap<Id, Id> {
    let [a, b] = lines.each_ref().map(|lines| shapes(lines));
    let [keys_a, keys_b] = [&a, &b].map(|shapes| {
        shapes
            .iter()
            .map(|(shape, ..)| *shape)
            .collect::<Vec<u64>>()
    });
    let mut partners = HashMap::new();
    for op in capture_diff_slices_deadline(
        Algorithm::Myers,
        &keys_a,
        &keys_b,
        Some(Instant::now() + PATIENCE),
    ) {
        // A changed instruction keeps its name too, so that its uses do not all show as changes.
        if matches!(op, DiffOp::Equal { .. } | DiffOp::Replace { .. }) {
            partners.extend(
                b[op.new_range()]
                    .iter()
                    .zip(&a[op.old_range()])
                    .map(|(new, old)| (new.1, old.1)),
            );
        }
    }
    partners
}

/// The shape and the id of each instruction that has a result.
fn shapes(lines: &[Line]) -> Vec<(u64, Id)> {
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

fn lines<'a>(index: &Index<'a>) -> Vec<Line> {
    let mut global = true;
    let line = |encoded: Encoded<'a>| {
        global &= !encoded.is(Op::Function);
        let unordered = encoded
            .op()
            .is_some_and(|op| op.is_annotation() || matches!(op, Op::Name | Op::MemberName));
        let mut tokens = vec![Token::Text(encoded.opcode().to_string())];
        index.each_operand(encoded, |operand| {
            tokens.extend(token(index, encoded, operand))
        });
        Line {
            result: encoded.result(),
            tokens,
            global,
            unordered,
        }
    };
    index.module.instructions().map(line).collect()
}

fn token<'a>(index: &Index<'a>, encoded: Encoded<'a>, operand: Operand) -> Option<Token> {
    let holds_float = || match encoded.decode() {
        Instruction::Constant { result_type, .. }
        | Instruction::SpecConstant { result_type, .. } => {
            matches!(
                index.get(result_type),
                Some(Instruction::TypeFloat { width: 32, .. })
            )
        }
        _ => false,
    };
    Some(Token::Text(match operand {
        Operand::Result => return None,
        Operand::ResultType(id) | Operand::Id(_, id) => return Some(Token::Id(id)),
        Operand::Enumerant(value) => value.to_string(),
        Operand::Text(text) => format!("{:?}", text.to_string()),
        Operand::ExtendedOpcode(number) => match index.glsl_call(encoded.decode()) {
            Some((function, _)) => format!("{function:?}"),
            None => number.to_string(),
        },
        Operand::Literal(bits) if holds_float() && !f32::from_bits(bits).is_nan() => {
            format!("{:?}", f32::from_bits(bits))
        }
        Operand::Literal(number) => number.to_string(),
    }))
}

fn render(module: &Module, lines: &[Line], names: &HashMap<Id, String>) -> String {
    let name = |id: &Id| {
        names
            .get(id)
            .cloned()
            .unwrap_or_else(|| format!("%undefined.{}", id.0))
    };
    let text = |line: &Line| {
        let tokens = line.tokens.iter().map(|token| match token {
            Token::Id(id) => name(id),
            Token::Text(text) => text.clone(),
        });
        printable(
            &line
                .result
                .iter()
                .map(|id| name(id) + " =")
                .chain(tokens)
                .collect::<Vec<_>>()
                .join(" "),
        ) + "\n"
    };
    let mut out = format!("; SPIR-V {}\n", module.version());
    for run in lines.chunk_by(|a, b| a.unordered && b.unordered) {
        let mut texts: Vec<String> = run.iter().map(text).collect();
        texts.sort();
        out.extend(texts);
    }
    out
}
