//! Builds nodes from the parser's events, with anchors, merges and tags.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::fault::Fault;
use super::node::{Content, Node};
use super::value::Value;
use super::{continuation, tabs};
use crate::support::diagnostic::Diagnostic;
use crate::support::limits;
use crate::support::source_file::SourceFile;

/// Gives a plain scalar its type. That is all in which the versions of YAML differ here.
pub type Resolver = fn(&str) -> Result<Value, Fault>;

/// The documents in `file`.
pub fn parse(file: &SourceFile, resolve: Resolver) -> Result<Vec<Node>, Diagnostic> {
    let reader = || Reader {
        file,
        resolve,
        open: Vec::new(),
        anchors: HashMap::new(),
        nodes: 0,
    };
    tabs::read(file, |text| {
        reader().documents(&continuation::indented(text))
    })
}

/// A sequence or mapping that has not ended yet.
struct Open {
    start: (u32, u32),
    anchor: usize,
    tuple: bool,
    children: Vec<Node>,
}

struct Reader<'a> {
    file: &'a SourceFile,
    resolve: Resolver,
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    nodes: usize,
}

impl Reader<'_> {
    fn documents(mut self, text: &str) -> Result<Vec<Node>, Diagnostic> {
        let file = self.file;
        let mut documents = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                let (line, column) = (
                    error.marker().line() as u32,
                    error.marker().col() as u32 + 1,
                );
                let place = file.line(line).at(column, 1);
                let is_at_star = place.text.chars().nth(error.marker().col()) == Some('*');
                let report = Diagnostic::new(format!("invalid YAML: {}", error.info())).at(place);
                if is_at_star {
                    report.note("text that starts with `*` needs quotes")
                } else {
                    report
                }
            })?;
            let mut start = (span.start.line() as u32, span.start.col() as u32 + 1);
            let here = start;
            let refuse = |fault: Fault| Diagnostic::new(fault).at(file.line(here.0).at(here.1, 1));
            let (content, anchor) = match event {
                Event::Scalar(text, style, anchor, tag) => (
                    scalar(&text, style, tag.as_deref(), self.resolve).map_err(refuse)?,
                    anchor,
                ),
                Event::Alias(anchor) => {
                    let node = self
                        .anchors
                        .get(&anchor)
                        .ok_or_else(|| refuse(Fault::AliasOfItself))?;
                    node.aliased
                        .iter()
                        .for_each(|aliased| aliased.store(true, Relaxed));
                    let (count, depth) = node.extent();
                    let content = node.content.clone();
                    self.count(count, depth).map_err(refuse)?;
                    (content, 0)
                }
                Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                    let tuple = match tag.as_deref().map(tag_name).as_deref() {
                        None | Some("!!seq" | "!!map" | "!!python/list" | "!!python/dict") => false,
                        Some("!!python/tuple") => true,
                        Some(other) => return Err(refuse(Fault::UnknownTag(other.to_owned()))),
                    };
                    self.count(0, 1).map_err(refuse)?;
                    self.open.push(Open {
                        start,
                        anchor,
                        tuple,
                        children: Vec::new(),
                    });
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let Some(open) = self.open.pop() else {
                        continue;
                    };
                    start = open.start;
                    match event {
                        Event::SequenceEnd => (
                            Content::Sequence {
                                items: open.children,
                                tuple: open.tuple,
                            },
                            open.anchor,
                        ),
                        _ => (self.mapping(open.children)?, open.anchor),
                    }
                }
                _ => continue,
            };
            let node = Node {
                line: start.0,
                column: start.1,
                content,
                aliased: (anchor != 0).then(Arc::default),
            };
            self.count(1, 0).map_err(refuse)?;
            if anchor != 0 {
                self.count(node.extent().0, 0).map_err(refuse)?;
                self.anchors.insert(anchor, node.clone());
            }
            self.open
                .last_mut()
                .map_or(&mut documents, |open| &mut open.children)
                .push(node);
        }
        Ok(documents)
    }

    fn count(&mut self, nodes: usize, depth: usize) -> Result<(), Fault> {
        self.nodes += nodes;
        if self.nodes > limits::YAML_NODES {
            Err(Fault::TooManyNodes)
        } else if self.open.len() + depth > limits::YAML_DEPTH {
            Err(Fault::TooDeep)
        } else {
            Ok(())
        }
    }

    /// Merged keys come first and keep their place when overridden, as in PyYAML; axes go by that order.
    fn mapping(&self, children: Vec<Node>) -> Result<Content, Diagnostic> {
        let (mut merged, mut own) = (Vec::new(), Vec::<(Node, Node)>::new());
        let mut seen = HashSet::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            if matches!(key.content, Content::Merge) {
                let sources = match value.content {
                    Content::Sequence { items, .. } => items,
                    _ => vec![value],
                };
                for source in sources.into_iter().rev() {
                    let Content::Mapping(pairs) = source.content else {
                        return Err(
                            Diagnostic::new("`<<` takes a mapping or a list of mappings")
                                .at(key.location(self.file)),
                        );
                    };
                    merged.extend(pairs);
                }
            } else if seen.insert(key.text()) {
                own.push((key, value));
            } else {
                let first = own
                    .iter()
                    .find(|(first, _)| first.text() == key.text())
                    .map_or(&key, |(first, _)| first);
                let error = Diagnostic::new(format!("the key `{}` stands twice", key.text()));
                return Err(error
                    .at(key.location(self.file))
                    .at(first.location(self.file).labelled("first here")));
            }
        }
        let (mut pairs, mut index_of) = (Vec::new(), HashMap::new());
        for pair in merged.into_iter().chain(own) {
            match *index_of.entry(pair.0.text()).or_insert(pairs.len()) {
                new if new == pairs.len() => pairs.push(pair),
                known => pairs[known] = pair,
            }
        }
        Ok(Content::Mapping(pairs))
    }
}

fn tag_name(tag: &Tag) -> String {
    format!("{}{}", tag.handle, tag.suffix).replace("tag:yaml.org,2002:", "!!")
}

fn scalar(
    text: &str,
    style: ScalarStyle,
    tag: Option<&Tag>,
    resolve: Resolver,
) -> Result<Content, Fault> {
    let Some(tag) = tag.map(tag_name) else {
        return Ok(match (style, text) {
            (ScalarStyle::Plain, "<<") => Content::Merge,
            (ScalarStyle::Plain, _) => Content::Scalar(resolve(text)?),
            _ => Content::Scalar(text.into()),
        });
    };
    Ok(Content::Scalar(
        match (tag.replace("!!python/", "!!").as_str(), resolve(text)) {
            ("!!str", _) => text.into(),
            ("!!null" | "!!none", _) => Value::None,
            ("!!int", Ok(value @ Value::Int(_))) | ("!!bool", Ok(value @ Value::Bool(_))) => value,
            ("!!float", Ok(value @ Value::Float(_))) => value,
            ("!!float", _) => Value::Float(
                text.parse()
                    .map_err(|_| Fault::NotAFloat(text.to_owned()))?,
            ),
            ("!!int" | "!!bool", _) => {
                return Err(Fault::WrongTag {
                    text: text.to_owned(),
                    tag,
                });
            }
            _ => return Err(Fault::UnknownTag(tag)),
        },
    ))
}
