//! Reads YAML with `serde_yaml`, and keeps the line of each value, which that crate forgets.

use std::collections::HashMap;
use std::path::Path;

use saphyr_parser::{Event, Parser};
use serde::Deserialize;
use serde_yaml::Value;

use crate::diagnostic::{Diagnostic, Location};
use crate::{limits, text};

/// Lines are kept down to a member of a resource of a case, and not for each of its values.
const LOCATED_DEPTH: usize = 5;

pub struct File {
    path: String,
    lines: Vec<String>,
    /// By the keys and indexes that lead to a value, from the document's number on.
    positions: HashMap<Vec<String>, (u32, u32)>,
    pub documents: Vec<Value>,
}

/// An open sequence or mapping.
struct Level {
    is_mapping: bool,
    children: usize,
    key: String,
    anchor: usize,
    nodes_before: usize,
}

impl File {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = text::read(path)?;
        let lines = text.lines().map(|line| line.chars().take(2000).collect()).collect();
        let mut file = Self {
            path: path.display().to_string(),
            lines,
            positions: HashMap::new(),
            documents: Vec::new(),
        };
        file.survey(&text)?;
        for document in serde_yaml::Deserializer::from_str(&text) {
            let mut value = Value::deserialize(document).map_err(|error| {
                let (line, column) =
                    error.location().map_or((0, 0), |at| (at.line() as u32, at.column() as u32));
                let message = error.to_string();
                Diagnostic::new(message.split(" at line ").next().unwrap_or_default())
                    .at(file.at(line, column))
            })?;
            merge(&mut value).map_err(|error| Diagnostic::new(error.to_string()).at(file.at(0, 0)))?;
            file.documents.push(value);
        }
        Ok(file)
    }

    fn at(&self, line: u32, column: u32) -> Location {
        let text = self.lines.get((line as usize).wrapping_sub(1)).cloned().unwrap_or_default();
        Location { line, text, ..Location::file(&self.path) }.at(column, 1)
    }

    /// Where the value at `path` stands; for one that came through an alias, where the alias does.
    pub fn locate(&self, path: &[String]) -> Location {
        let found = (0..=path.len()).rev().find_map(|length| self.positions.get(&path[..length]));
        found.map_or_else(|| self.at(0, 0), |&(line, column)| self.at(line, column))
    }

    /// Notes positions, and refuses a file that aliases would blow up.
    fn survey(&mut self, text: &str) -> Result<(), Diagnostic> {
        let mut levels =
            vec![Level { is_mapping: false, children: 0, key: String::new(), anchor: 0, nodes_before: 0 }];
        let (mut nodes, mut anchored) = (0, HashMap::new());
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                Diagnostic::new(error.info())
                    .at(self.at(error.marker().line() as u32, error.marker().col() as u32 + 1))
            })?;
            let position = (span.start.line() as u32, span.start.col() as u32 + 1);
            let (name, weight) = match &event {
                Event::SequenceEnd | Event::MappingEnd => {
                    anchored.extend(levels.pop().map(|level| (level.anchor, nodes - level.nodes_before)));
                    continue;
                }
                Event::Scalar(text, _, anchor, _) => {
                    // A long string weighs as much as the values that would fill its place.
                    anchored.insert(*anchor, 1 + text.len() / 64);
                    (text.as_ref(), 1)
                }
                Event::Alias(anchor) => ("", anchored.get(anchor).copied().unwrap_or(1)),
                Event::SequenceStart(..) | Event::MappingStart(..) => ("", 1),
                _ => continue,
            };
            let depth = levels.len();
            let Some(parent) = levels.last_mut() else { break };
            let named = !parent.is_mapping || parent.children % 2 == 0;
            if named && depth <= LOCATED_DEPTH {
                parent.key = if parent.is_mapping { name.to_owned() } else { parent.children.to_string() };
            }
            let wanted = named && depth <= LOCATED_DEPTH && (parent.is_mapping || depth <= 2);
            parent.children += 1;
            if wanted {
                self.positions.insert(levels.iter().map(|level| level.key.clone()).collect(), position);
            }
            if let Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) = event {
                let is_mapping = matches!(event, Event::MappingStart(..));
                levels.push(Level {
                    is_mapping,
                    children: 0,
                    key: String::new(),
                    anchor,
                    nodes_before: nodes,
                });
            }
            nodes += weight;
            if nodes > limits::YAML_NODES || depth > limits::YAML_DEPTH {
                let message = format!(
                    "the file is over the limit of {} values or {} levels",
                    limits::YAML_NODES,
                    limits::YAML_DEPTH
                );
                return Err(Diagnostic::new(message).at(self.at(position.0, position.1)));
            }
        }
        Ok(())
    }
}

/// Applies merge keys from the inside out; `apply_merge` alone misses a merge within a merged mapping.
fn merge(value: &mut Value) -> Result<(), serde_yaml::Error> {
    match value {
        Value::Sequence(items) => items.iter_mut().try_for_each(merge),
        Value::Mapping(mapping) => {
            mapping.values_mut().try_for_each(merge)?;
            if mapping.contains_key("<<") { value.apply_merge() } else { Ok(()) }
        }
        _ => Ok(()),
    }
}
