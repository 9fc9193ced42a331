//! Finds case files, and turns their YAML into cases.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_yaml::Value;
use walkdir::WalkDir;

use super::prints::Prints;
use super::yaml::File;
use super::{Case, Entry, Located, Source, Term, Values};
use crate::diagnostic::{Diagnostic, Failure, Location};
use crate::runner::data::Number;

type Result<T> = std::result::Result<T, Diagnostic>;

const CASE_KEYS: [&str; 16] = [
    "name",
    "variants",
    "where",
    "entry",
    "define",
    "dispatch",
    "spec",
    "push",
    "sizes",
    "inputs",
    "expect",
    "prints",
    "tolerance",
    "filter",
    "generated",
    "expect_failure",
];
const SOURCES: [&str; 3] = ["values", "range", "random"];

/// The cases of the named files, and of the case files under the named folders.
pub fn read_all(paths: &[PathBuf]) -> std::result::Result<Vec<Case>, Failure> {
    let (mut cases, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for path in paths {
        for file in files_under(path)? {
            if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                match File::read(&file).and_then(|file| cases_in(&file)) {
                    Ok(found) => cases.extend(found),
                    Err(error) => errors.push(error),
                }
            }
        }
    }
    Failure::check(errors).map(|()| cases)
}

fn files_under(path: &PathBuf) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.clone()]);
    }
    let mut files = Vec::new();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry =
            entry.map_err(|error| Diagnostic::new(format!("cannot search {}: {error}", path.display())))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if (name.ends_with(".test.yaml") || name.ends_with(".test.yml")) && !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    let none = || Diagnostic::new(format!("there is no *.test.yaml or *.test.yml under {}", path.display()));
    if files.is_empty() { Err(none()) } else { Ok(files) }
}

fn cases_in(file: &File) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, value) in file.documents.iter().enumerate().filter(|(_, value)| !value.is_null()) {
        let document = Node { file, path: vec![number.to_string()], value };
        let items = value
            .as_sequence()
            .ok_or_else(|| document.error("a case file is a list of cases, each starting with `- name:`"))?;
        for (index, item) in items.iter().enumerate() {
            cases.push(document.child(index.to_string(), item).case()?);
        }
    }
    if cases.is_empty() {
        Err(Diagnostic::new("the file holds no case").at(file.locate(&[])))
    } else {
        Ok(cases)
    }
}

/// A value, and the way to it.
struct Node<'a> {
    file: &'a File,
    path: Vec<String>,
    value: &'a Value,
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(value) => Some(value.to_string()),
        _ => None,
    }
}

impl<'a> Node<'a> {
    fn child(&self, key: String, value: &'a Value) -> Self {
        Self { file: self.file, path: [&self.path[..], &[key]].concat(), value }
    }

    fn key(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    fn location(&self) -> Location {
        self.file.locate(&self.path)
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.location())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.error(format!("`{}` must be {what}", self.key()))
    }

    fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key.into(), self.value.as_mapping()?.get(key)?))
    }

    fn require(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    fn children(&self) -> Result<Vec<Self>> {
        let mapping =
            self.value.as_mapping().ok_or_else(|| self.error("expected a mapping of names to values"))?;
        let child = |(key, value)| {
            Ok(self.child(
                scalar_text(key).ok_or_else(|| self.error("a key must be a name or a number"))?,
                value,
            ))
        };
        mapping.iter().map(child).collect()
    }

    fn allow_only(&self, keys: &[&str]) -> Result<()> {
        match self.children()?.iter().find(|child| !keys.contains(&child.key())) {
            Some(child) => {
                let error = child
                    .error(format!("unknown key `{}`", child.key()))
                    .suggest(child.key(), keys.iter().copied());
                Err(error.note(format!("the keys here are {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    fn text(&self) -> Result<String> {
        scalar_text(self.value).filter(|text| !text.trim().is_empty()).ok_or_else(|| self.expected("text"))
    }

    fn located_text(&self) -> Result<Located<String>> {
        Ok(Located { value: self.text()?, location: self.location() })
    }

    fn case(&self) -> Result<Case> {
        self.allow_only(&CASE_KEYS)?;
        let text = |key| self.get(key).map(|node| node.located_text()).transpose();
        let entries = |key| self.get(key).map_or(Ok(Vec::new()), |node| node.entries(""));
        let variants = self.require("variants")?;
        let variants = match variants.value {
            Value::Sequence(patterns) if !patterns.is_empty() => patterns
                .iter()
                .map(|value| Node { value, path: variants.path.clone(), ..variants }.located_text())
                .collect::<Result<_>>()?,
            _ => vec![variants.located_text()?],
        };
        self.get("tolerance").map_or(Ok(()), |node| node.allow_only(&["abs", "rel", "ulp"]))?;
        let linear_filter = self.get("filter").map(|node| match node.value.as_str() {
            Some(filter @ ("linear" | "nearest")) => Ok(filter == "linear"),
            _ => Err(node.expected("linear or nearest")),
        });
        let generated = self
            .get("generated")
            .map(|node| node.value.as_bool().ok_or_else(|| node.expected("true or false")));
        let expected_failure = self.get("expect_failure").map(|node| {
            node.allow_only(&["device", "reason"])?;
            let Ok(device) = node.require("device")?.text()?.parse();
            Ok((device, node.require("reason")?.text()?))
        });
        let dispatch =
            self.get("dispatch").map(|node| Ok(Located { value: node.values()?, location: node.location() }));
        let case = Case {
            name: self.require("name")?.text()?,
            location: self.location(),
            variants,
            condition: text("where")?,
            entry: text("entry")?,
            definitions: text("define")?.map(|text| text.value).unwrap_or_default(),
            dispatch: dispatch.transpose()?,
            spec: entries("spec")?,
            push: entries("push")?,
            sizes: entries("sizes")?,
            inputs: entries("inputs")?,
            expect: entries("expect")?,
            prints: self.get("prints").map(|node| node.prints()).transpose()?,
            tolerance: entries("tolerance")?,
            linear_filter: linear_filter.transpose()?.unwrap_or(false),
            generated: generated.transpose()?.unwrap_or(true),
            expected_failure: expected_failure.transpose()?,
        };
        let says_more = case.prints.is_some() || !case.generated || case.expected_failure.is_some();
        if case.expect.is_empty() && !says_more {
            return Err(
                self.error(format!("case `{}` has no `expect`, so it would check nothing", case.name))
            );
        }
        Ok(case)
    }

    /// A mapping that is not a source of values names members, which become `block.member`.
    fn entries(&self, prefix: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for child in self.children()? {
            let name = format!("{prefix}{}", child.key());
            if child.value.as_mapping().is_some_and(|members| !members.is_empty()) && !child.is_source() {
                entries.extend(child.entries(&format!("{name}."))?);
            } else {
                entries.push(Entry { name, values: child.values()?, location: child.location() });
            }
        }
        Ok(entries)
    }

    fn prints(&self) -> Result<Prints> {
        let prints = match self.value {
            Value::Sequence(lines) => lines
                .iter()
                .map(|line| Some(line.as_str()?.to_owned()))
                .collect::<Option<_>>()
                .map(Prints::Lines),
            text => text.as_str().map(|text| Prints::Text(text.to_owned())),
        };
        prints.ok_or_else(|| {
            self.expected("text or a list of lines, in quotes where they look like anything else")
        })
    }

    fn is_source(&self) -> bool {
        SOURCES.iter().any(|key| self.get(key).is_some())
    }

    fn values(&self) -> Result<Values> {
        let Some(node) = SOURCES.iter().find_map(|key| self.get(key)) else {
            return Ok(Values { source: self.plain()?, count: None });
        };
        self.allow_only(&[node.key(), "count", "seed"][..if node.key() == "random" { 3 } else { 2 }])?;
        let whole = |number| Term::Number(Number::Int(number));
        let source = match (node.key(), node.plain()?) {
            ("values", source) => source,
            ("range", Source::Each(stop)) => Source::Range { start: whole(0), stop, step: whole(1) },
            ("range", Source::List(mut terms)) if (1..=3).contains(&terms.len()) => {
                if terms.len() == 1 {
                    terms.insert(0, whole(0));
                }
                let step = if terms.len() == 3 { terms.remove(2) } else { whole(1) };
                Source::Range { step, stop: terms.remove(1), start: terms.remove(0) }
            }
            ("random", Source::List(mut terms)) if terms.len() == 2 => {
                let seed = self
                    .get("seed")
                    .map(|seed| seed.value.as_u64().ok_or_else(|| seed.expected("a whole number")));
                Source::Random {
                    high: terms.remove(1),
                    low: terms.remove(0),
                    seed: seed.transpose()?.unwrap_or(0),
                }
            }
            ("range", _) => return Err(node.expected("[start, stop] or [start, stop, step]")),
            _ => return Err(node.expected("[low, high]")),
        };
        Ok(Values { source, count: self.get("count").map(|count| count.term(count.value)).transpose()? })
    }

    fn plain(&self) -> Result<Source> {
        if !self.value.is_sequence() {
            return self.term(self.value).map(Source::Each);
        }
        let (mut terms, mut pending) = (Vec::new(), vec![self.value]);
        while let Some(value) = pending.pop() {
            match value {
                Value::Sequence(items) => pending.extend(items.iter().rev()),
                _ => terms.push(self.term(value)?),
            }
        }
        if terms.is_empty() {
            Err(self.error(format!("`{}` has no values", self.key())))
        } else {
            Ok(Source::List(terms))
        }
    }

    fn term(&self, value: &Value) -> Result<Term> {
        let whole = value
            .as_i64()
            .map(i128::from)
            .or(value.as_u64().map(i128::from))
            .or(value.as_bool().map(i128::from));
        match (whole.map(Number::Int).or(value.as_f64().map(Number::Float)), value.as_str()) {
            (Some(number), _) => Ok(Term::Number(number)),
            (_, Some(text)) if !text.trim().is_empty() => Ok(Term::Expression(text.into())),
            _ => Err(self.expected(
                "a number, an expression, a list of those, or a mapping with values, range or random",
            )),
        }
    }
}
