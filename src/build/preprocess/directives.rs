//! A file as a list of directives and runs of code, in which a dead branch can be passed over in one step.

use std::ops::Range;

use super::Unsure;
use super::lexer::{Lexed, lex};
use super::symbols::{Kind, Symbol, Symbols, Token};

/// glslang allows 65 levels over all files, dead branches included.
pub const NESTING: usize = 30;

pub struct File {
    pub tokens: Vec<Token>,
    pub steps: Vec<Step>,
}

/// Each range is one of the file's tokens.
pub enum Step {
    Code(Range<usize>),
    /// `otherwise` is the step that opens the next branch or closes the last.
    If {
        test: Test,
        otherwise: usize,
    },
    Elif {
        test: Test,
        otherwise: usize,
    },
    Else {
        end: usize,
    },
    Endif,
    Define(Macro),
    Undefine(Token),
    Include(String),
    /// `#version`, `#extension` or `#pragma`, without the `#`.
    ForCompiler(Range<usize>),
    /// A fault that glslang reports only if the branch is taken, or a directive that is left to it.
    Doubtful,
}

pub enum Test {
    Expression(Range<usize>),
    Defined { name: Token, wanted: bool },
    Doubtful,
}

pub struct Macro {
    pub name: Token,
    /// `None` if it takes no list of arguments.
    pub parameters: Option<Vec<Symbol>>,
    pub body: Vec<Token>,
    pub pastes: bool,
}

impl File {
    pub fn of(text: &str, symbols: &mut Symbols) -> Result<Self, Unsure> {
        let Lexed { tokens, line_ends } = lex(text, symbols)?;
        let mut steps = Vec::new();
        // For each open `#if`, the step that opened its latest branch.
        let mut open = Vec::new();
        let mut start = 0;
        for end in line_ends {
            let line = std::mem::replace(&mut start, end)..end;
            let step = match &tokens[line.clone()] {
                [first] if first.is(b'#') => Step::Code(end..end),
                [first, name, ..] if first.is(b'#') && name.is_word() => {
                    directive(&tokens, line, text, symbols)?
                }
                [first, ..] if first.is(b'#') || first.symbol == Symbol::PASTE => {
                    return Err(Unsure);
                }
                _ => match steps.last_mut() {
                    Some(Step::Code(run)) if run.start < run.end => {
                        run.end = end;
                        continue;
                    }
                    _ => Step::Code(line),
                },
            };
            let here = steps.len();
            if let Step::Elif { .. } | Step::Else { .. } | Step::Endif = step {
                match (&mut steps[open.pop().ok_or(Unsure)?], &step) {
                    (Step::If { otherwise, .. } | Step::Elif { otherwise, .. }, _) => {
                        *otherwise = here
                    }
                    (Step::Else { end }, Step::Endif) => *end = here,
                    _ => return Err(Unsure),
                }
            }
            if let Step::If { .. } | Step::Elif { .. } | Step::Else { .. } = step {
                open.push(here);
            }
            if open.len() > NESTING {
                return Err(Unsure);
            }
            steps.push(step);
        }
        match open.is_empty() {
            true => Ok(Self { tokens, steps }),
            false => Err(Unsure),
        }
    }
}

fn directive(
    tokens: &[Token],
    line: Range<usize>,
    text: &str,
    symbols: &Symbols,
) -> Result<Step, Unsure> {
    let after_name = line.start + 2..line.end;
    let operands = &tokens[after_name.clone()];
    let defined = |wanted| match *operands {
        [name] if name.is_word() => Test::Defined { name, wanted },
        _ => Test::Doubtful,
    };
    let opening = |test| Step::If { test, otherwise: 0 };
    Ok(
        match (symbols.spelling(tokens[line.start + 1].symbol), operands) {
            ("if", _) => opening(Test::Expression(after_name)),
            ("ifdef", _) => opening(defined(true)),
            ("ifndef", _) => opening(defined(false)),
            ("elif", _) => Step::Elif {
                test: Test::Expression(after_name),
                otherwise: 0,
            },
            ("else", []) => Step::Else { end: 0 },
            ("endif", []) => Step::Endif,
            ("else" | "endif", _) => return Err(Unsure),
            ("define", [name, rest @ ..]) if may_be_defined(name, symbols) => {
                Macro::of(*name, rest).map_or(Step::Doubtful, Step::Define)
            }
            ("undef", [name]) if may_be_defined(name, symbols) => Step::Undefine(*name),
            ("include", _) => {
                header_name(operands, text, symbols).map_or(Step::Doubtful, Step::Include)
            }
            ("version" | "extension" | "pragma", _) => Step::ForCompiler(line.start + 1..line.end),
            _ => Step::Doubtful,
        },
    )
}

/// glslang warns of two underscores in a row.
fn may_be_defined(name: &Token, symbols: &Symbols) -> bool {
    name.kind == Kind::Name && !symbols.spelling(name.symbol).contains("__")
}

/// glslang reads the name from the characters, and takes no comment before it.
fn header_name(operands: &[Token], text: &str, symbols: &Symbols) -> Option<String> {
    let quoted = String::from_iter(operands.iter().map(|token| symbols.spelling(token.symbol)));
    let is_whole = match operands {
        [only] => only.kind == Kind::String,
        [first, .., last] => first.is(b'<') && last.is(b'>') && quoted.matches('>').count() == 1,
        [] => false,
    };
    let line = text.lines().nth(operands.first()?.line as usize - 1)?;
    let written = line
        .trim_start()
        .strip_prefix('#')?
        .trim_start()
        .strip_prefix("include")?;
    let is_plain = written.trim_start().starts_with(&quoted) && !quoted.contains('\\');
    (is_whole && is_plain).then(|| quoted[1..quoted.len() - 1].to_owned())
}

impl Macro {
    /// `rest` is what follows the name.
    fn of(name: Token, rest: &[Token]) -> Option<Self> {
        let (parameters, body) = match rest {
            [first, rest @ ..] if !first.follows_space => {
                let close = rest
                    .iter()
                    .position(|token| token.is(b')'))
                    .filter(|_| first.is(b'('))?;
                (Some(parameters(&rest[..close])?), &rest[close + 1..])
            }
            _ => (None, rest),
        };
        let pastes = body.iter().any(|token| token.symbol == Symbol::PASTE);
        let mut operands = body.split(|token| token.symbol == Symbol::PASTE);
        if body.iter().any(|token| token.is(b'#')) || (pastes && operands.any(<[_]>::is_empty)) {
            return None;
        }
        Some(Self {
            name,
            parameters,
            body: body.to_vec(),
            pastes,
        })
    }

    /// Whether one may be defined while the other is.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let shape =
            |(place, token): (usize, &Token)| (token.symbol, token.follows_space || place == 0);
        let [own, others] = [self, other].map(|one| one.body.iter().enumerate().map(shape));
        self.parameters == other.parameters && own.eq(others)
    }
}

fn parameters(list: &[Token]) -> Option<Vec<Symbol>> {
    const MOST: usize = 256;
    let mut names = Vec::new();
    for parameter in list
        .split(|token| token.is(b','))
        .filter(|_| !list.is_empty())
    {
        match parameter {
            [name]
                if name.kind == Kind::Name
                    && names.len() < MOST
                    && !names.contains(&name.symbol) =>
            {
                names.push(name.symbol)
            }
            _ => return None,
        }
    }
    Some(names)
}
