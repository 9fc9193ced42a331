//! The tree that a YAML document is read into.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::value::Value;
use crate::support::diagnostic::Location;
use crate::support::source_file::SourceFile;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: u32,
    pub column: u32,
    pub content: Content,
    /// If the node has an anchor, whether any alias names it. That is known only later, so it is shared.
    pub(super) aliased: Option<Arc<AtomicBool>>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Scalar(Value),
    /// The key `<<`.
    Merge,
    Sequence {
        items: Vec<Node>,
        tuple: bool,
    },
    Mapping(Vec<(Node, Node)>),
}

impl Node {
    pub fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::Merge => "<<".into(),
            Content::Sequence { items, tuple: true } => {
                Value::Tuple(items.iter().map(Self::value).collect())
            }
            Content::Sequence { items, .. } => Value::List(items.iter().map(Self::value).collect()),
            Content::Mapping(pairs) => Value::Dict(
                pairs
                    .iter()
                    .map(|(key, value)| (key.value(), value.value()))
                    .collect(),
            ),
        }
    }

    /// The node as Python prints it.
    pub fn text(&self) -> String {
        self.value().to_string()
    }

    pub fn pairs(&self) -> Option<&[(Self, Self)]> {
        if let Content::Mapping(pairs) = &self.content {
            Some(pairs)
        } else {
            None
        }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Content::Sequence { items, .. } = &self.content {
            Some(items)
        } else {
            None
        }
    }

    pub fn scalar(&self) -> Option<&Value> {
        if let Content::Scalar(value) = &self.content {
            Some(value)
        } else {
            None
        }
    }

    /// `None` if the node has no anchor.
    pub fn is_aliased(&self) -> Option<bool> {
        self.aliased.as_ref().map(|aliased| aliased.load(Relaxed))
    }

    pub fn location(&self, file: &SourceFile) -> Location {
        let line = file.line(self.line);
        let word = line
            .clone()
            .at_word(&self.scalar().map(Value::to_string).unwrap_or_default());
        if word.column >= self.column {
            word
        } else {
            line.at(self.column, 1)
        }
    }

    /// How many values the node holds, and how deep it goes.
    pub(super) fn extent(&self) -> (usize, usize) {
        let over = |children: &mut dyn Iterator<Item = &Self>| {
            children
                .map(Self::extent)
                .fold((1, 1), |(count, depth), inner| {
                    (count + inner.0, depth.max(inner.1 + 1))
                })
        };
        match &self.content {
            Content::Scalar(Value::Str(text)) => (1 + text.len() / 64, 0),
            Content::Scalar(_) | Content::Merge => (1, 0),
            Content::Sequence { items, .. } => over(&mut items.iter()),
            Content::Mapping(pairs) => {
                over(&mut pairs.iter().flat_map(|(key, value)| [key, value]))
            }
        }
    }
}
