//! From an instruction to the line that the user wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rspirv::spirv::Op;

use super::embedded;
use crate::build::source::without_comments;
use crate::devices::simulator::program::Site;
use crate::manifest::Variant;
use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Index, Instruction};
use crate::support::diagnostic::Location;
use crate::support::source_file::SourceFile;

/// A line of a template or a header. The number 0 stands for the whole file.
#[derive(Clone)]
pub struct Line {
    pub file: Arc<SourceFile>,
    pub number: u32,
}

pub trait SourceLines: Sync {
    /// For each line that the compiler saw in a file of this name, where it came from.
    fn locate(&self, variant: &str, places: &[(String, u32)]) -> Vec<Option<Line>>;
}

pub struct Lines {
    /// Each `OpLine` inside a block, with its place in `lines`.
    marks: Vec<(Site, usize)>,
    lines: Vec<Option<Line>>,
    /// For instructions that have no line.
    template: Line,
}

impl Line {
    pub fn location(&self) -> Location {
        self.file.line(self.number)
    }

    /// Without comments, and with single spaces.
    pub fn code(&self) -> String {
        let text = without_comments(&self.file.text);
        let line = text
            .lines()
            .nth((self.number as usize).wrapping_sub(1))
            .unwrap_or_default();
        single_spaced(line)
    }

    /// The kinds that a comment allows here. One after code speaks only for its own line.
    pub fn allowed(&self) -> impl Iterator<Item = &str> {
        let text_of = |number: u32| {
            self.file
                .text
                .lines()
                .nth((number as usize).wrapping_sub(1))
        };
        let above =
            text_of(self.number.wrapping_sub(1)).filter(|text| text.trim_start().starts_with("//"));
        text_of(self.number)
            .into_iter()
            .chain(above)
            .flat_map(allowed_in)
    }
}

fn single_spaced(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}

/// Each line as [`Line::code`] gives it, and then a comment with all that [`Line::allowed`] gives.
pub fn bare_lines(file: &Arc<SourceFile>) -> Vec<String> {
    let may_allow = file
        .text
        .lines()
        .any(|text| allowed_in(text).next().is_some());
    let bare = |(number, text)| {
        let line = Line {
            file: file.clone(),
            number,
        };
        let allowed = if may_allow {
            Vec::from_iter(line.allowed())
        } else {
            Vec::new()
        };
        match allowed.is_empty() {
            true => single_spaced(text),
            false => format!(
                "{} // spvkiln: allow({})",
                single_spaced(text),
                allowed.join(",")
            ),
        }
    };
    (1..)
        .zip(without_comments(&file.text).lines())
        .map(bare)
        .collect()
}

/// The names in a line's `// spvkiln: allow(A, B)`.
pub fn allowed_in(line: &str) -> impl Iterator<Item = &str> {
    let list = || {
        let (_, directive) = line.split_once("//")?.1.split_once("spvkiln:")?;
        Some(
            directive
                .trim_start()
                .strip_prefix("allow(")?
                .split_once(')')?
                .0,
        )
    };
    list()
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
}

impl Lines {
    pub fn of(module: &Module, variant: &Variant, sources: Option<&dyn SourceLines>) -> Self {
        let mut marks = Vec::new();
        let mut numbers = BTreeMap::<(Id, u32), usize>::new();
        let mut is_in_block = false;
        for encoded in module.code().filter(|_| sources.is_some()) {
            is_in_block = encoded.is(Op::Label) || (is_in_block && !encoded.is(Op::FunctionEnd));
            if is_in_block
                && encoded.is(Op::Line)
                && let Instruction::Line { file, line, .. } = encoded.decode()
            {
                let next = numbers.len();
                marks.push((
                    encoded.offset as Site,
                    *numbers.entry((file, line)).or_insert(next),
                ));
            }
        }
        let mut lines = Vec::new();
        if let Some(sources) = sources {
            let index = Index::new(module);
            // Line 0 of any file stands for the template as a whole.
            let mut places = vec![(String::new(), 0); numbers.len() + 1];
            for (&(file, line), &number) in &numbers {
                places[number] = (index.string(file).unwrap_or_default(), line);
            }
            lines = sources.locate(&variant.name, &places);
            // A prebuilt module's lines are in none of the sources, but it may hold its own.
            if lines[..numbers.len()].iter().all(Option::is_none) {
                let files = embedded::files(module, &index);
                for ((file, number), place) in numbers {
                    let has_line = |file: &&Arc<SourceFile>| {
                        (1..=file.text.lines().count()).contains(&(number as usize))
                    };
                    lines[place] = files
                        .get(&file)
                        .filter(has_line)
                        .cloned()
                        .map(|file| Line { file, number });
                }
            }
        }
        Self {
            marks,
            template: lines
                .pop()
                .flatten()
                .unwrap_or_else(|| Self::stand_in(variant)),
            lines,
        }
    }

    /// The template as a whole, where only its name is known.
    pub fn stand_in(variant: &Variant) -> Line {
        let name = variant
            .sources
            .first()
            .map_or(&variant.template, |source| &source.name);
        Line {
            file: SourceFile::holding(name.as_ref(), String::new()),
            number: 0,
        }
    }

    pub fn at(&self, site: Site) -> &Line {
        let after = self.marks.partition_point(|&(start, _)| start <= site);
        after
            .checked_sub(1)
            .and_then(|mark| self.lines[self.marks[mark].1].as_ref())
            .unwrap_or(&self.template)
    }

    /// The first line that has the name of a global variable. No instruction says where it is declared.
    pub fn declaration(&self, name: &str) -> Option<Line> {
        let name = name
            .rsplit('.')
            .next()
            .filter(|name| !name.is_empty() && !name.starts_with("gl_"))?;
        let mut files = Vec::from_iter(
            [&self.template]
                .into_iter()
                .chain(self.lines.iter().flatten())
                .map(|line| &line.file),
        );
        files.dedup_by_key(|file| &file.path);
        files.into_iter().find_map(|file| {
            let has_name = |line: &str| {
                line.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == name)
            };
            let index = without_comments(&file.text).lines().position(has_name)?;
            Some(Line {
                file: file.clone(),
                number: index as u32 + 1,
            })
        })
    }

    /// Each line that has code, and whether one of these stretches of the module holds some of it.
    pub fn coverage(&self, reached: &BTreeSet<(Site, Site)>) -> Vec<(&Line, bool)> {
        let mut is_reached = vec![false; self.lines.len()];
        for &(start, end) in reached {
            let from = self.marks.partition_point(|&(site, _)| site < start);
            for &(_, line) in self.marks[from..]
                .iter()
                .take_while(|&&(site, _)| site < end)
            {
                is_reached[line] = true;
            }
        }
        self.lines
            .iter()
            .zip(is_reached)
            .filter_map(|(line, is_reached)| Some((line.as_ref()?, is_reached)))
            .collect()
    }
}
