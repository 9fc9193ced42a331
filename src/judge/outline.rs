//! A module with line numbers, in a form that stays the same when comments change and lines move.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use rspirv::spirv::Op;
use serde::{Deserialize, Serialize};

use super::lines::{Line, SourceLines, bare_lines};
use crate::build::source::without_comments;
use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Index, Instruction};
use crate::support::source_file::SourceFile;

/// The number that an outline gives to a line of no known file.
const UNKNOWN_LINE: u32 = u32::MAX;

pub struct Outline {
    /// It has no source text, and each `OpLine` names a place in `lines`.
    pub module: Module,
    /// The template as a whole, then in order each line that has code or is the first to name a global.
    pub lines: Vec<Line>,
    pub excerpt: Excerpt,
}

/// All that a verdict can depend on in the lines of an outline.
#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    /// Each file's name, with its bare lines of the outline.
    files: Vec<(String, Vec<String>)>,
    /// Its place in `files`.
    template: usize,
}

/// The excerpt of each variant. These stand in for the sources of outlined modules.
#[derive(Default, Serialize, Deserialize)]
pub struct Excerpts(pub BTreeMap<String, Excerpt>);

struct BareFile {
    file: Arc<SourceFile>,
    lines: Vec<String>,
    /// The number of the first line that has each word.
    first_lines: HashMap<String, u32>,
}

impl BareFile {
    fn of(file: &Arc<SourceFile>) -> Self {
        let mut first_lines = HashMap::new();
        for (number, line) in (1..).zip(without_comments(&file.text).lines()) {
            for word in words(line) {
                first_lines.entry(word.to_owned()).or_insert(number);
            }
        }
        Self {
            file: file.clone(),
            lines: bare_lines(file),
            first_lines,
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The words in the names of global variables, of structs and of their members.
fn global_words(module: &Module) -> BTreeSet<String> {
    let mut names = HashMap::<Id, Vec<String>>::new();
    let mut all = BTreeSet::new();
    for encoded in module
        .instructions()
        .take_while(|encoded| !encoded.is(Op::Function))
    {
        match encoded.decode() {
            Instruction::Name { target, name }
            | Instruction::MemberName {
                structure_type: target,
                name,
                ..
            } => {
                names
                    .entry(target)
                    .or_default()
                    .extend(words(&name.to_string()).map(str::to_owned));
            }
            Instruction::Variable { result, .. } | Instruction::TypeStruct { result, .. } => {
                all.extend(names.remove(&result).into_iter().flatten());
            }
            _ => {}
        }
    }
    all
}

/// Makes outlines, and takes the comments out of each file only once.
#[derive(Default)]
pub struct Outliner(Mutex<HashMap<String, Arc<BareFile>>>);

impl Outliner {
    pub fn outline(
        &self,
        module: &Module,
        variant: &str,
        sources: &dyn SourceLines,
    ) -> Option<Outline> {
        let mut marks = BTreeMap::<(Id, u32), u32>::new();
        for encoded in module.instructions().filter(|encoded| encoded.is(Op::Line)) {
            if let Instruction::Line { file, line, .. } = encoded.decode() {
                marks.insert((file, line), UNKNOWN_LINE);
            }
        }
        let index = Index::new(module);
        let places = marks
            .keys()
            .map(|&(file, line)| (index.string(file).unwrap_or_default(), line));
        let mut located =
            sources.locate(variant, &Vec::from_iter(places.chain([(String::new(), 0)])));
        let template = located.pop()??;

        let mut lines = Vec::from_iter(
            located
                .iter()
                .flatten()
                .filter(|line| line.number > 0)
                .cloned(),
        );
        lines.extend(self.declarations(module, [&template].into_iter().chain(&lines)));
        lines.sort_by(|a, b| order(a).cmp(&order(b)));
        lines.dedup_by(|a, b| order(a) == order(b));
        for (number, line) in marks.values_mut().zip(&located) {
            if let Some(line) = line {
                let place = lines.binary_search_by(|other| order(other).cmp(&order(line)));
                *number = place.map_or(0, |place| place as u32 + 1);
            }
        }
        let excerpt = self.excerpt(&template, &lines);
        lines.insert(0, template);
        Some(Outline {
            module: renumbered(module, &marks)?,
            lines,
            excerpt,
        })
    }

    /// No instruction says where a global is declared, so a finding about one is placed by a search of these files.
    fn declarations<'a>(
        &self,
        module: &Module,
        lines: impl Iterator<Item = &'a Line>,
    ) -> Vec<Line> {
        let names = global_words(module);
        let files = BTreeMap::from_iter(lines.map(|line| (&line.file.path, &line.file)));
        let mut declarations = Vec::new();
        for file in files.into_values() {
            let bare = self.bare(file);
            let numbers = names.iter().filter_map(|name| bare.first_lines.get(name));
            declarations.extend(numbers.map(|&number| Line {
                file: file.clone(),
                number,
            }));
        }
        declarations
    }

    fn excerpt(&self, template: &Line, lines: &[Line]) -> Excerpt {
        let mut files = BTreeMap::from([((&template.file.name, &template.file.path), Vec::new())]);
        for of_file in lines.chunk_by(|a, b| a.file.path == b.file.path) {
            let file = &of_file[0].file;
            let bare = self.bare(file);
            let texts = of_file.iter().map(|line| {
                bare.lines
                    .get(line.number as usize - 1)
                    .cloned()
                    .unwrap_or_default()
            });
            files.insert((&file.name, &file.path), texts.collect());
        }
        Excerpt {
            template: files
                .keys()
                .take_while(|(_, path)| **path != template.file.path)
                .count(),
            files: files
                .into_iter()
                .map(|((name, _), texts)| (name.clone(), texts))
                .collect(),
        }
    }

    fn bare(&self, file: &Arc<SourceFile>) -> Arc<BareFile> {
        let mut known = self.0.lock().expect("nothing panics under this lock");
        match known.get(&file.path) {
            Some(bare) if Arc::ptr_eq(&bare.file, file) || bare.file == *file => bare.clone(),
            _ => {
                let bare = Arc::new(BareFile::of(file));
                known.insert(file.path.clone(), bare.clone());
                bare
            }
        }
    }
}

/// By name first, since folders differ between entrances.
fn order(line: &Line) -> (&str, &str, u32) {
    (&line.file.name, &line.file.path, line.number)
}

fn renumbered(module: &Module, numbers: &BTreeMap<(Id, u32), u32>) -> Option<Module> {
    let all = module.words();
    let mut kept = all[..module.instructions().next()?.offset].to_vec();
    for encoded in module
        .instructions()
        .filter(|encoded| !encoded.is(Op::SourceContinued))
    {
        match all[encoded.offset..encoded.end()] {
            [first, file, line, _] if encoded.is(Op::Line) => {
                kept.extend([first, file, *numbers.get(&(Id(file), line))?, 0]);
            }
            [_, language, version, ..] if encoded.is(Op::Source) => {
                kept.extend([3 << 16 | Op::Source as u32, language, version]);
            }
            ref whole => kept.extend(whole),
        }
    }
    Module::from_words(kept).ok()
}

impl SourceLines for Excerpts {
    fn locate(&self, variant: &str, places: &[(String, u32)]) -> Vec<Option<Line>> {
        let excerpt = &self.0[variant];
        let mut lines = Vec::new();
        for (place, (name, texts)) in excerpt.files.iter().enumerate() {
            let file = Arc::new(SourceFile {
                path: format!("{place:06}/{name}"),
                name: name.clone(),
                text: texts.join("\n"),
            });
            let line = |number| Line {
                file: file.clone(),
                number,
            };
            lines.extend((1..=texts.len() as u32).map(line));
            if place == excerpt.template {
                lines.insert(0, line(0));
            }
        }
        places
            .iter()
            .map(|&(_, number)| lines.get(number as usize).cloned())
            .collect()
    }
}
