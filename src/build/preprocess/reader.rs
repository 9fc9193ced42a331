//! Follows a shader's directives through its headers, and gathers the tokens that glslang's parser would get.

use std::sync::Arc;

use super::Unsure;
use super::condition::{Term, evaluate};
use super::directives::{File, NESTING, Step, Test};
use super::expander::{Expander, Settled};
use super::lexer::integer;
use super::symbols::{Kind, Symbol, Symbols, Token};
use crate::build::toolchain::InputFile;
use crate::support::limits;

/// A file of the input, and a line of its text.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub file: usize,
    pub line: u32,
}

/// What one line comes to.
pub struct Watch {
    place: Place,
    pub tokens: Vec<Token>,
    pub macros: Vec<(Symbol, Place)>,
}

/// An `#if` or an `#elif` that was evaluated.
pub struct Condition {
    pub place: Place,
    /// With its macros expanded, and a number for each `defined`.
    pub expression: String,
}

pub struct Reader<'a> {
    expander: Expander<'a>,
    files: &'a [Arc<Result<File, Unsure>>],
    inputs: &'a [InputFile<'a>],
    /// How many `#if` directives are open.
    conditions: usize,
    /// How many includes are open, and how many have been followed.
    depth: usize,
    includes: usize,
    has_code: bool,
    is_es: bool,
    pub output: Vec<Token>,
    pub watch: Option<Watch>,
    /// If somebody wants to know.
    pub evaluated: Option<Vec<Condition>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        symbols: &'a mut Symbols,
        files: &'a [Arc<Result<File, Unsure>>],
        inputs: &'a [InputFile<'a>],
        watched: Option<Place>,
    ) -> Self {
        let mut expander = Expander::new(symbols);
        expander.expanded = watched.map(|_| Vec::new());
        Self {
            expander,
            files,
            inputs,
            conditions: 0,
            depth: 0,
            includes: 0,
            has_code: false,
            is_es: false,
            output: Vec::new(),
            evaluated: None,
            watch: watched.map(|place| Watch {
                place,
                tokens: Vec::new(),
                macros: Vec::new(),
            }),
        }
    }

    pub fn read_shader(&mut self) -> Result<(), Unsure> {
        let shader = self.file(0)?;
        let Some(Step::ForCompiler(first)) = shader.steps.first() else {
            return Err(Unsure);
        };
        self.version(&shader.tokens[first.clone()])?;
        self.read(0, 1)
    }

    fn file(&self, number: usize) -> Result<&'a File, Unsure> {
        Result::as_ref(&self.files[number]).map_err(|unsure| *unsure)
    }

    fn spelt(&self, tokens: &[Token]) -> Vec<&str> {
        tokens
            .iter()
            .map(|token| self.expander.symbols.spelling(token.symbol))
            .collect()
    }

    /// Older versions restrict what the preprocessor takes.
    fn version(&mut self, tokens: &[Token]) -> Result<(), Unsure> {
        let words = self.spelt(tokens);
        let is_es = match words[..] {
            ["version", "420" | "430" | "440" | "450" | "460", ..] => false,
            ["version", "310" | "320", "es"] if tokens[0].line == 1 => true,
            _ => return Err(Unsure),
        };
        // glslang first finds the version by a simpler scan of the characters.
        let directive = format!("#{}", words.join(" "));
        let line = self.inputs[0].text.lines().nth(tokens[0].line as usize - 1);
        let rest = line
            .and_then(|line| line.strip_prefix(&directive))
            .ok_or(Unsure)?;
        if !rest.is_empty() && !rest.starts_with([' ', '\t']) {
            return Err(Unsure);
        }
        self.is_es = is_es;
        self.emit(Kind::Directive, &directive);
        Ok(())
    }

    fn emit(&mut self, kind: Kind, lines: &str) {
        let start = if self.output.is_empty() { "" } else { "\n" };
        let symbol = self.expander.symbols.number(&format!("{start}{lines}\n"));
        self.output.push(Token::new(symbol, kind));
    }

    fn read(&mut self, number: usize, first_step: usize) -> Result<(), Unsure> {
        let file = self.file(number)?;
        let mut at = first_step;
        while let Some(step) = file.steps.get(at) {
            self.expander.spend(0)?;
            match step {
                Step::Code(run) => self.code(&file.tokens[run.clone()], number)?,
                Step::If { .. } => {
                    at = self.taken_branch(number, at)?;
                    self.conditions += usize::from(!matches!(file.steps[at], Step::Endif));
                    if self.conditions > NESTING {
                        return Err(Unsure);
                    }
                }
                // The branch before it was taken.
                Step::Elif {
                    otherwise: next, ..
                }
                | Step::Else { end: next } => {
                    at = *next;
                    continue;
                }
                Step::Endif => self.conditions -= 1,
                Step::Define(new) => {
                    let old = self.expander.macros.insert(new.name.symbol, (new, number));
                    if old.is_some_and(|(old, _)| !old.is_same_as(new))
                        || (new.pastes && self.is_es)
                    {
                        return Err(Unsure);
                    }
                    self.probe(&new.body);
                }
                Step::Undefine(name) => drop(self.expander.macros.remove(&name.symbol)),
                Step::Include(name) => self.include(name, number)?,
                Step::ForCompiler(words) => self.pass_on(&file.tokens[words.clone()])?,
                Step::Doubtful => return Err(Unsure),
            }
            at += 1;
        }
        Ok(())
    }

    /// The step that opens the branch which is taken, or the `#endif`.
    fn taken_branch(&mut self, number: usize, mut at: usize) -> Result<usize, Unsure> {
        let file = self.file(number)?;
        while let Step::If { test, otherwise } | Step::Elif { test, otherwise } = &file.steps[at] {
            let holds = match test {
                Test::Expression(tokens) => self.holds(&file.tokens[tokens.clone()], number)?,
                Test::Defined { name, wanted } => self.is_defined(name)? == *wanted,
                Test::Doubtful => return Err(Unsure),
            };
            if holds {
                break;
            }
            at = *otherwise;
        }
        Ok(at)
    }

    fn is_defined(&mut self, name: &Token) -> Result<bool, Unsure> {
        let spelling = self.expander.symbols.spelling(name.symbol);
        match name.symbol {
            _ if name.kind == Kind::Name => Ok(self.expander.macros.contains_key(&name.symbol)),
            Symbol::VULKAN => Ok(true),
            Symbol::GL_ES => Ok(self.is_es),
            // Most that a shader asks for are extensions that glslang has. It is told to stop if this is none.
            _ if spelling.starts_with("GL_") => {
                self.emit(Kind::Probe, &format!("#ifndef {spelling}\n#error\n#endif"));
                Ok(true)
            }
            _ => Err(Unsure),
        }
    }

    fn holds(&mut self, tokens: &'a [Token], file: usize) -> Result<bool, Unsure> {
        self.expander.begin(tokens)?;
        // Each token, with its value if it is an operand.
        let mut parts = Vec::with_capacity(tokens.len());
        while let Some(settled) = self.expander.next()? {
            let Settled::Plain(token) = settled else {
                return Err(Unsure);
            };
            let value = match token.kind {
                Kind::Punctuation => None,
                Kind::Number => {
                    let spelling = self.expander.symbols.spelling(token.symbol);
                    Some(integer(spelling.as_bytes()).ok_or(Unsure)? as i32)
                }
                Kind::Name if !self.is_es => Some(0),
                _ if token.symbol == Symbol::DEFINED && self.expander.is_in_file() => {
                    let name = self.operand_of_defined().ok_or(Unsure)?;
                    Some(self.is_defined(&name)?.into())
                }
                _ => return Err(Unsure),
            };
            parts.push((token.symbol, value));
        }
        // glslang pastes only some of a condition's tokens.
        if self.expander.has_pasted || !self.expander.sized_arguments.is_empty() {
            return Err(Unsure);
        }
        if let Some((evaluated, first)) = self.evaluated.as_mut().zip(tokens.first()) {
            let spelt = |&(symbol, value): &(Symbol, Option<i32>)| match value {
                Some(value) if symbol == Symbol::DEFINED => value.to_string(),
                _ => self.expander.symbols.spelling(symbol).to_owned(),
            };
            evaluated.push(Condition {
                place: Place {
                    file,
                    line: first.line,
                },
                expression: Vec::from_iter(parts.iter().map(spelt)).join(" "),
            });
        }
        let term = |&(symbol, value): &(Symbol, Option<i32>)| {
            value.map_or_else(
                || Term::Sign(self.expander.symbols.spelling(symbol)),
                Term::Value,
            )
        };
        Ok(evaluate(&Vec::from_iter(parts.iter().map(term)))? != 0)
    }

    fn operand_of_defined(&mut self) -> Option<Token> {
        let mut name = self.expander.next_unexpanded()?;
        if name.is(b'(') {
            name = self.expander.next_unexpanded()?;
            self.expander
                .next_unexpanded()
                .filter(|token| token.is(b')'))?;
        }
        Some(name).filter(Token::is_word)
    }

    fn include(&mut self, name: &str, includer: usize) -> Result<(), Unsure> {
        let link = self.inputs[includer]
            .includes
            .iter()
            .find(|(text, _)| text == name);
        let header = link.and_then(|(_, header)| *header).ok_or(Unsure)?;
        self.includes += 1;
        self.depth += 1;
        if self.includes >= limits::INCLUDES || self.depth >= limits::INCLUDE_DEPTH {
            return Err(Unsure);
        }
        self.read(header, 0)?;
        self.depth -= 1;
        Ok(())
    }

    fn pass_on(&mut self, tokens: &[Token]) -> Result<(), Unsure> {
        let words = self.spelt(tokens);
        match words[..] {
            ["extension", _, ":", "require" | "enable"] => {}
            // These decide whether there may be an `#include`.
            [
                "extension",
                "all" | "GL_GOOGLE_include_directive" | "GL_GOOGLE_cpp_style_line_directive",
                ..,
            ] => {
                return Err(Unsure);
            }
            ["pragma", "shader_stage", ..] if self.has_code => return Err(Unsure),
            ["version", ..] => return Err(Unsure),
            _ => {}
        }
        // glslang ignores this one, which often stands inside functions.
        let kind = match words[..] {
            ["pragma", "unroll", ..] => Kind::Probe,
            _ => Kind::Directive,
        };
        // shaderc finds a `#pragma shader_stage` by its spaces too.
        let mut directive = String::new();
        self.expander
            .symbols
            .write_for_people(tokens, &mut directive);
        self.emit(kind, &format!("#{directive}"));
        Ok(())
    }

    /// Outside any `#if`, glslang checks a number's extension as it lexes it, even if the number is then dropped.
    /// So it is shown each such number, in a pragma that means nothing.
    fn probe(&mut self, tokens: &[Token]) {
        if self.conditions > 0 {
            return;
        }
        for number in tokens
            .iter()
            .filter(|token| token.kind == Kind::SizedNumber)
        {
            let spelling = self.expander.symbols.spelling(number.symbol);
            self.emit(Kind::Probe, &format!("#pragma spvkiln {spelling}"));
        }
    }

    fn code(&mut self, tokens: &'a [Token], file: usize) -> Result<(), Unsure> {
        self.expander.begin(tokens)?;
        self.has_code |= !tokens.is_empty();
        self.expander.expanded.iter_mut().for_each(Vec::clear);
        while let Some(Settled::Plain(token) | Settled::Held(token)) = self.expander.next()? {
            if token.kind == Kind::Reserved || token.is(b'#') || token.symbol == Symbol::PASTE {
                return Err(Unsure);
            }
            self.note(token, file);
            self.output.push(token);
            if !self.expander.sized_arguments.is_empty() {
                self.probe_arguments();
            }
        }
        self.probe_arguments();
        Ok(())
    }

    fn probe_arguments(&mut self) {
        let numbers = std::mem::take(&mut self.expander.sized_arguments);
        self.probe(&numbers);
    }

    fn note(&mut self, token: Token, file: usize) {
        let (Some(watch), Some(expanded)) = (&mut self.watch, self.expander.expanded.as_mut())
        else {
            return;
        };
        let names = std::mem::take(expanded);
        if watch.place
            != (Place {
                file,
                line: self.expander.line(),
            })
        {
            return;
        }
        watch.tokens.push(token);
        for name in names {
            let (definition, file) = self.expander.macros[&name];
            let entry = (
                name,
                Place {
                    file,
                    line: definition.name.line,
                },
            );
            if !watch.macros.contains(&entry) {
                watch.macros.push(entry);
            }
        }
    }
}
