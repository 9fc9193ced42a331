//! Turns a case file's YAML into cases.

use super::case::{Case, Entry, Located, Source, Term, Values};
use super::layout_keys;
use super::node::{FindFile, Node, Result, resolve, string};
use super::prints::Prints;
use super::structs;
use crate::devices::simulator::SUBGROUP_SIZES;
use crate::dispatch::data::Number;
use crate::dispatch::job::Robustness;
use crate::scenarios::finding_kind::FindingKind;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;
use crate::support::source_file::SourceFile;
use crate::support::yaml::{self, Value};

const CASE_KEYS: [&str; 27] = [
    "name",
    "variants",
    "where",
    "entry",
    "define",
    "structs",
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
    "allow",
    "subgroup_size",
    "robust_access",
    "optional",
    "byte_sizes",
    "formats",
    "samplers",
    "addresses",
    "overlaps",
    "unknown",
];
const SOURCES: [&str; 3] = ["values", "range", "random"];

pub fn cases_in(file: &SourceFile, find_file: FindFile) -> Result<Vec<Case>> {
    let file_digest = Digest::of(&file.text);
    let mut cases = Vec::new();
    for value in yaml::parse(file, resolve)?
        .iter()
        .filter(|value| value.scalar() != Some(&Value::None))
    {
        let node = |value| Node {
            file,
            find_file,
            key: String::new(),
            place: value,
            value,
        };
        let items = value.items().ok_or_else(|| {
            node(value).error("a case file is a list of cases, each starting with `- name:`")
        })?;
        for item in items {
            cases.push(node(item).case(file_digest)?);
        }
    }
    if cases.is_empty() {
        Err(Diagnostic::new("the file holds no case").at(file.line(0)))
    } else {
        Ok(cases)
    }
}

impl Node<'_> {
    fn case(&self, file_digest: Digest) -> Result<Case> {
        self.allow_only(&CASE_KEYS)?;
        let text = |key| self.get(key).map(|node| node.located_text()).transpose();
        let entries = |key| {
            self.get(key)
                .map_or(Ok(Vec::new()), |node| node.entries(""))
        };
        let variants = self.require("variants")?;
        let variants = match variants.value.items() {
            Some(patterns) if !patterns.is_empty() => variants.texts()?,
            _ => vec![variants.located_text()?],
        };
        self.get("tolerance")
            .map_or(Ok(()), |node| node.allow_only(&["abs", "rel", "ulp"]))?;
        let linear_filter = self.get("filter").map(|node| match string(node.value) {
            Some(filter @ ("linear" | "nearest")) => Ok(filter == "linear"),
            _ => Err(node.expected("linear or nearest")),
        });
        let generated = self.get("generated").map(|node| node.flag());
        let expected_failure = self.get("expect_failure").map(|node| {
            node.allow_only(&["device", "reason"])?;
            let Ok(device) = node.require("device")?.text()?.parse();
            Ok((device, node.require("reason")?.text()?))
        });
        let dispatch = self.get("dispatch").map(|node| {
            Ok(Located {
                value: node.values()?,
                location: node.location(),
            })
        });
        let case = Case {
            file_digest,
            name: self.require("name")?.text()?,
            location: self.location(),
            variants,
            condition: text("where")?,
            entry: text("entry")?,
            definitions: text("define")?.map(|text| text.value).unwrap_or_default(),
            structs: self.or_default("structs", |node| {
                node.by_name(|types| structs::layout_of(&types.texts()?))
            })?,
            dispatch: dispatch.transpose()?,
            spec: entries("spec")?,
            push: match self.get("push").filter(Self::is_file) {
                Some(whole) => vec![Entry {
                    name: String::new(),
                    values: whole.values()?,
                    source_key: None,
                    location: whole.location(),
                }],
                None => entries("push")?,
            },
            layout: layout_keys::of(self)?,
            subgroup_sizes: self.or_default("subgroup_size", Self::subgroup_sizes)?,
            robustness: self.or_default("robust_access", Self::robustness)?,
            is_optional: self.or_default("optional", Self::flag)?,
            sizes: entries("sizes")?,
            inputs: entries("inputs")?,
            expect: entries("expect")?,
            prints: self.get("prints").map(|node| node.prints()).transpose()?,
            tolerance: entries("tolerance")?,
            linear_filter: linear_filter.transpose()?.unwrap_or(false),
            generated: generated.transpose()?.unwrap_or(true),
            expected_failure: expected_failure.transpose()?,
            allow: self
                .get("allow")
                .map_or(Ok(Vec::new()), |node| node.kinds())?,
        };
        if case.expect.is_empty() {
            self.check_without_expect(&case)?;
        }
        Ok(case)
    }

    /// With inputs, such a case gives a shape.
    fn check_without_expect(&self, case: &Case) -> Result<()> {
        let error = self.error(format!(
            "case `{}` has no `expect`, so it would check nothing",
            case.name
        ));
        if let Some(nested) = self
            .children()?
            .iter()
            .find_map(|child| child.get("expect"))
        {
            return Err(error
                .at(nested.location())
                .note("this `expect` is indented too far"));
        }
        let says_more =
            !case.generated || case.expected_failure.is_some() || !case.allow.is_empty();
        if case.runs() || says_more {
            Ok(())
        } else {
            Err(error)
        }
    }

    /// A mapping that is not a source of values names members, which become `block.member`.
    fn entries(&self, prefix: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for child in self.children()? {
            let name = format!("{prefix}{}", child.key());
            if child
                .value
                .pairs()
                .is_some_and(|members| !members.is_empty())
                && !child.is_source()
            {
                entries.extend(child.entries(&format!("{name}."))?);
            } else {
                let source_key = SOURCES.into_iter().find(|key| child.get(key).is_some());
                entries.push(Entry {
                    name,
                    values: child.values()?,
                    source_key,
                    location: child.location(),
                });
            }
        }
        Ok(entries)
    }

    fn kinds(&self) -> Result<Vec<FindingKind>> {
        let items = self
            .value
            .items()
            .unwrap_or(std::slice::from_ref(self.value));
        let kind = |item| {
            let name = string(item).ok_or_else(|| self.expected("a list of kinds of finding"))?;
            FindingKind::named(name).map_err(|error| error.at(item.location(self.file)))
        };
        items.iter().map(kind).collect()
    }

    fn subgroup_sizes(&self) -> Result<Vec<u32>> {
        let size = |node: &Self| {
            SUBGROUP_SIZES
                .into_iter()
                .find(|&size| node.whole().is_ok_and(|whole| whole == u64::from(size)))
        };
        let sizes: Option<Vec<u32>> = self.each().iter().map(size).collect();
        sizes
            .filter(|sizes| !sizes.is_empty())
            .ok_or_else(|| self.expected("4, 8, 16, 32, 64 or 128, or a list of those"))
    }

    fn robustness(&self) -> Result<Robustness> {
        let (buffers, images) = match (string(self.value), self.flag()) {
            (Some("buffers"), _) => (true, false),
            (Some("images"), _) => (false, true),
            (_, Ok(both)) => (both, both),
            _ => return Err(self.expected("true, false, buffers or images")),
        };
        Ok(Robustness { buffers, images })
    }

    /// A member that is called `file` takes a number.
    fn is_file(&self) -> bool {
        self.value.pairs().is_some_and(|pairs| pairs.len() == 1)
            && self
                .get("file")
                .is_some_and(|path| string(path.value).is_some())
    }

    fn prints(&self) -> Result<Prints> {
        let prints = match self.value.items() {
            Some(lines) => lines
                .iter()
                .map(|line| Some(string(line)?.to_owned()))
                .collect::<Option<_>>()
                .map(Prints::Lines),
            None => string(self.value).map(|text| Prints::Text(text.to_owned())),
        };
        prints.ok_or_else(|| {
            self.expected("text or a list of lines, in quotes where they look like anything else")
        })
    }

    fn is_source(&self) -> bool {
        self.is_file() || SOURCES.iter().any(|key| self.get(key).is_some())
    }

    fn values(&self) -> Result<Values> {
        if let Some(path) = self.get("file").filter(|_| self.is_file()) {
            let file =
                (self.find_file)(&path.text()?).map_err(|error| error.at(path.location()))?;
            return Ok(Values {
                source: Source::File(file),
                count: None,
            });
        }
        let Some(node) = SOURCES.iter().find_map(|key| self.get(key)) else {
            return Ok(Values {
                source: self.plain()?,
                count: None,
            });
        };
        self.allow_only(
            &[node.key(), "count", "seed"][..if node.key() == "random" { 3 } else { 2 }],
        )?;
        let whole = |number| Term::Number(Number::Int(number));
        let source = match (node.key(), node.plain()?) {
            ("values", source) => source,
            ("range", Source::Each(stop)) => Source::Range {
                start: whole(0),
                stop,
                step: whole(1),
            },
            ("range", Source::List(mut terms)) if (1..=3).contains(&terms.len()) => {
                if terms.len() == 1 {
                    terms.insert(0, whole(0));
                }
                let step = if terms.len() == 3 {
                    terms.remove(2)
                } else {
                    whole(1)
                };
                Source::Range {
                    step,
                    stop: terms.remove(1),
                    start: terms.remove(0),
                }
            }
            ("random", Source::List(mut terms)) if terms.len() == 2 => {
                let seed = self.get("seed").map(|seed| seed.whole());
                Source::Random {
                    high: terms.remove(1),
                    low: terms.remove(0),
                    seed: seed.transpose()?.unwrap_or(0),
                }
            }
            ("range", _) => return Err(node.expected("[start, stop] or [start, stop, step]")),
            _ => return Err(node.expected("[low, high]")),
        };
        Ok(Values {
            source,
            count: self
                .get("count")
                .map(|count| count.term(count.value))
                .transpose()?,
        })
    }

    fn plain(&self) -> Result<Source> {
        if self.value.items().is_none() {
            return self.term(self.value).map(Source::Each);
        }
        let (mut terms, mut pending) = (Vec::new(), vec![self.value]);
        while let Some(value) = pending.pop() {
            match value.items() {
                Some(items) => pending.extend(items.iter().rev()),
                None => terms.push(self.term(value)?),
            }
        }
        if terms.is_empty() {
            Err(self.error(format!("`{}` has no values", self.key())))
        } else {
            Ok(Source::List(terms))
        }
    }

    fn term(&self, value: &yaml::Node) -> Result<Term> {
        let is_number = |word: &str| matches!(resolve(word), Ok(Value::Int(_) | Value::Float(_)));
        match value.scalar() {
            Some(&Value::Int(whole)) => Ok(Term::Number(Number::Int(whole))),
            Some(&Value::Bool(value)) => Ok(Term::Number(Number::Int(value.into()))),
            Some(&Value::Float(float)) => Ok(Term::Number(Number::Float(float))),
            // Python would take `1 -2` for a subtraction.
            Some(Value::Str(text)) if text.trim().contains(' ') && text.split_whitespace().all(is_number) => {
                Err(Diagnostic::new("these numbers need commas between them").at(value.location(self.file)))
            }
            Some(Value::Str(text)) if !text.trim().is_empty() => Ok(Term::Expression(text.clone())),
            _ => Err(self.expected(
                "a number, an expression, a list of those, or a mapping with values, range, random or file",
            )),
        }
    }
}
