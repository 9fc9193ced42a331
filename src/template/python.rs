//! Runs a template's Python in the sandbox.
//!
//! The template's text stays here. The Python only records which text to write next, and what its holes hold.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use monty::{MontyRun, RunProgress};
use monty_types::{
    BASELINE_MEMORY, CompileOptions, ExcType, LIVE_MEMORY, MontyException, MontyObject, PrintWriter,
    ResourceLimits, ResourceTracker,
};

use super::reader::{self, Content, Line};
use super::{Expansion, percent, prelude};
use crate::diagnostic::{Diagnostic, Location};
use crate::limits;
use crate::matrix::Parameters;
use crate::source::{SourceFile, identifiers};

/// Where a line of Python came from.
#[derive(Clone, Copy)]
enum Origin {
    /// The file is 0 for the template, and counts the user's preludes from 1. Columns are for holes.
    User {
        file: usize,
        line: u32,
        column: u32,
        width: u32,
    },
    Ours,
}

/// Python, with an origin for each line.
#[derive(Default)]
struct Code {
    text: String,
    origins: Vec<Origin>,
}

impl Code {
    fn push(&mut self, text: &str, origin: Origin) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.origins.push(origin);
        }
    }
}

pub struct Program {
    /// The template, then the user's preludes.
    files: Vec<Arc<SourceFile>>,
    lines: Vec<Line>,
    /// `None` for a template that is all text.
    code: Option<Code>,
    /// The line of `code` that binds the parameters, which is blank until their names are known.
    binding_line: usize,
    mentioned: BTreeSet<String>,
    /// Compiled once for each set of parameter names; nearly always one.
    compiled: HashMap<Vec<String>, MontyRun>,
}

impl Program {
    pub fn parse(
        template: &Arc<SourceFile>,
        text: &str,
        preludes: &[Arc<SourceFile>],
    ) -> Result<Self, Diagnostic> {
        let lines = reader::read(template, text)?;
        let files = [template].into_iter().chain(preludes).cloned().collect();
        let mut program = Self {
            files,
            lines,
            code: None,
            binding_line: 0,
            mentioned: BTreeSet::new(),
            compiled: HashMap::new(),
        };
        if !program.lines.iter().all(is_plain) {
            program.translate();
        }
        Ok(program)
    }

    fn translate(&mut self) {
        let mut user = Code::default();
        for (file, prelude) in self.files.iter().enumerate().skip(1) {
            for (line, text) in (1..).zip(prelude.text.split_inclusive('\n')) {
                user.push(text, Origin::User { file, line, column: 0, width: 0 });
            }
        }
        self.binding_line = user.origins.len();
        user.push("pass", Origin::Ours);
        for (index, line) in self.lines.iter().enumerate() {
            let at = |column, width| Origin::User { file: 0, line: line.number, column, width };
            let indent = &line.indent;
            match &line.content {
                Content::Statement(code) => user.push(&format!("{indent}{code}\n"), at(0, 0)),
                _ if index > 0 && joins(&self.lines[index - 1], line) => {}
                Content::Text { holes, .. } => {
                    user.push(&format!("{indent}_kiln_output.append(({index},"), at(0, 0));
                    for hole in holes {
                        let width = hole.expression.chars().count() as u32 + 3;
                        user.push(&format!("_kiln_str(({}\n)),", hole.expression), at(hole.column, width));
                    }
                    user.push("))", at(0, 0));
                }
            }
        }
        if user.text.contains('%') {
            user.text = percent::rewrite(&user.text);
        }
        self.mentioned = identifiers(&user.text).map(str::to_owned).collect();
        let (prelude, reached) = prelude::select(&self.mentioned);
        self.mentioned.extend(
            ["DEVICE", "_kiln_parameters"]
                .into_iter()
                .filter(|name| reached.contains(name))
                .map(str::to_owned),
        );
        let mut code = Code::default();
        code.push(&format!("_kiln_output = []\n_kiln_str = str\n{prelude}"), Origin::Ours);
        self.binding_line += code.origins.len();
        code.text += &user.text;
        code.origins.extend(user.origins);
        code.push("_kiln_output", Origin::Ours);
        self.code = Some(code);
    }

    /// Each run has a new heap, so nothing that one variant does is seen by the next.
    pub fn run(&mut self, parameters: &Parameters) -> Result<Expansion, Diagnostic> {
        let mut expansion = Expansion::default();
        let Some(code) = &self.code else {
            self.write(0, &[], &mut expansion)?;
            return Ok(expansion);
        };
        let names: Vec<String> = parameters
            .keys()
            .filter(|name| self.mentioned.contains(*name) && !is_keyword(name))
            .cloned()
            .collect();
        if !self.compiled.contains_key(&names) {
            let bindings: String =
                names.iter().map(|name| format!("{name} = _kiln_parameters['{name}']; ")).collect();
            let mut text = code.text.clone();
            text.insert_str(
                text.split_inclusive('\n').take(self.binding_line).map(str::len).sum(),
                &bindings,
            );
            let run =
                MontyRun::new(text, "template", vec!["_kiln_parameters".into()], CompileOptions::default());
            self.compiled.insert(names.clone(), run.map_err(|error| self.explain(&error, parameters))?);
        }
        let all = self.mentioned.contains("_kiln_parameters");
        let passed = parameters.iter().filter(|(name, _)| all || names.contains(name));
        let input = MontyObject::Dict(
            passed.map(|(name, value)| (MontyObject::String(name.clone()), value.to_python())).collect(),
        );
        let bounds =
            ResourceLimits::default().max_duration(limits::TEMPLATE_TIME).max_memory(limits::TEMPLATE_MEMORY);
        BASELINE_MEMORY.store(LIVE_MEMORY.load(Ordering::Relaxed), Ordering::Relaxed);
        let run = &self.compiled[&names];
        let output = run
            .run(vec![input.clone()], ResourceTracker::new(bounds.clone()), PrintWriter::Disabled)
            .map_err(|error| {
                // A refused call to the system has no traceback. Running up to it again, and failing it there, gives one.
                let again = (error.exc_type() == ExcType::NotImplementedError
                    && error.traceback().is_empty())
                .then(|| run.clone().start(vec![input], ResourceTracker::new(bounds), PrintWriter::Disabled));
                match again {
                    Some(Ok(RunProgress::OsCall(call))) => {
                        call.abort(error.clone(), PrintWriter::Disabled).err().unwrap_or(error)
                    }
                    _ => error,
                }
            });
        let MontyObject::List(items) = output.map_err(|error| self.explain(&error, parameters))? else {
            return Err(self.error(0, "names that start with `_kiln_` are spvkiln's own"));
        };
        for item in items {
            match item {
                MontyObject::Tuple(parts) => match parts.split_first() {
                    Some((MontyObject::Int(index), holes)) => {
                        self.write(*index as usize, holes, &mut expansion)?
                    }
                    _ => return Err(self.error(0, "only `print` may write to OUT_STREAM")),
                },
                MontyObject::List(message) => {
                    expansion.printed.extend(message.iter().map(MontyObject::to_string))
                }
                other => expansion.push(&other.to_string(), 0).map_err(|cause| self.error(0, cause))?,
            }
        }
        Ok(expansion)
    }

    /// Writes line `first` with these values in its holes, and the plain lines that follow it in its block.
    fn write(&self, first: usize, values: &[MontyObject], out: &mut Expansion) -> Result<(), Diagnostic> {
        let lines = self.lines.get(first..).unwrap_or_default();
        let following = lines.windows(2).take_while(|pair| joins(&pair[0], &pair[1])).map(|pair| &pair[1]);
        let mut values = values.iter();
        for line in lines.first().into_iter().chain(following) {
            let Content::Text { literals, .. } = &line.content else { continue };
            let mut push =
                |text: &str| out.push(text, line.number).map_err(|cause| self.error(line.number, cause));
            for literal in literals {
                push(literal)?;
                if let Some(MontyObject::String(value)) = values.next() {
                    push(value)?;
                }
            }
            push("\n")?;
        }
        Ok(())
    }

    fn error(&self, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.files[0].line(line))
    }

    fn explain(&self, error: &MontyException, parameters: &Parameters) -> Diagnostic {
        let origins = self.code.as_ref().map_or(&[][..], |code| &code.origins);
        let mut places = error.traceback().iter().rev().filter_map(|frame| {
            // A bracket that is never closed is noticed at the end of the code.
            let up_to = &origins[..(frame.start.line as usize).min(origins.len())];
            let skipped = if error.exc_type() == ExcType::SyntaxError { usize::MAX } else { 1 };
            up_to.iter().rev().take(skipped).find_map(|origin| match *origin {
                Origin::User { file, line, column, width } => {
                    Some((file, self.files[file].line(line).at(column, width)))
                }
                Origin::Ours => None,
            })
        });
        let (file, mut place) = places.next().unwrap_or_else(|| (0, self.files[0].line(0)));
        let caller: Option<Location> =
            places.find(|(outer, _)| *outer == 0 && file != 0).map(|(_, place)| place);
        let quoted = error.message().and_then(|message| message.split('\'').nth(1)).unwrap_or_default();
        let mut report = match error.exc_type() {
            ExcType::TimeoutError => {
                Diagnostic::new(format!("the template ran past the time limit of {} s", limits::TEMPLATE_TIME.as_secs()))
            }
            ExcType::MemoryError => {
                Diagnostic::new(format!("the template went over the memory limit of {} MiB", limits::TEMPLATE_MEMORY >> 20))
            }
            ExcType::NameError if matches!(quoted, "end" | "endif" | "endfor") => {
                Diagnostic::new(error.summary()).note("a block ends where its indentation does; remove this line")
            }
            ExcType::SyntaxError if place.text.trim_start().starts_with("$ ") => {
                Diagnostic::new(error.summary()).note("to Python, a space after the `$` is indentation")
            }
            ExcType::NameError => {
                place = place.at_word(quoted);
                let assigned = self.mentioned.iter().chain(parameters.keys()).map(String::as_str).filter(|name| !name.starts_with("_kiln_"));
                let mut known: Vec<&str> = assigned.collect();
                prelude::public_names().for_each(|name| known.push(name));
                Diagnostic::new(error.summary()).suggest(quoted, known)
            }
            ExcType::NotImplementedError | ExcType::ModuleNotFoundError => Diagnostic::new(error.summary())
                .note("templates run in a subset of Python with no files, clock, network, environment or randomness"),
            _ => Diagnostic::new(error.summary()),
        };
        let at_limit = matches!(error.exc_type(), ExcType::TimeoutError | ExcType::MemoryError);
        let loops = if at_limit && place.line == 0 { self.while_loops() } else { Vec::new() };
        if loops.is_empty() {
            report.locations.extend([place].into_iter().chain(caller));
            return report;
        }
        report.locations = loops;
        report.note("the sandbox cannot say where it stopped; a `while` loop is the usual cause")
    }

    /// The first few, in the template and then in the user's preludes.
    fn while_loops(&self) -> Vec<Location> {
        let loops = self.files.iter().flat_map(|file| {
            let is_loop = move |line: &str| {
                let code = line.trim_start();
                let code =
                    if Arc::ptr_eq(file, &self.files[0]) { code.strip_prefix('$') } else { Some(code) };
                code.is_some_and(|code| {
                    code.starts_with("while") && identifiers(code).next() == Some("while")
                })
            };
            (1..)
                .zip(file.text.lines())
                .filter(move |(_, line)| is_loop(line))
                .map(|(number, _)| file.line(number))
        });
        loops.take(3).collect()
    }
}

fn is_plain(line: &Line) -> bool {
    matches!(&line.content, Content::Text { holes, .. } if holes.is_empty())
}

/// Whether `next` is written whenever `line` is, so that it needs no Python of its own.
fn joins(line: &Line, next: &Line) -> bool {
    matches!(line.content, Content::Text { .. }) && is_plain(next) && line.indent == next.indent
}

/// A parameter of such a name can still become a macro, but Python cannot name it.
fn is_keyword(name: &str) -> bool {
    name.len() <= 8 && ruff_python_parser::parse_module(&format!("{name} = 0")).is_err()
}
