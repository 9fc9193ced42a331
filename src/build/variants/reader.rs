//! Checks the shape of a variant file's nodes.

use std::sync::Arc;

use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;
use crate::support::yaml::{Content, Node, Value};

pub struct Reader<'a> {
    pub file: &'a Arc<SourceFile>,
}

type Pairs<'n> = &'n [(Node, Node)];

pub fn get<'n>(pairs: Pairs<'n>, key: &str) -> Option<&'n Node> {
    pairs
        .iter()
        .find(|(found, _)| found.text() == key)
        .map(|(_, value)| value)
}

impl Reader<'_> {
    pub fn error(&self, node: &Node, message: impl ToString) -> Diagnostic {
        Diagnostic::new(message).at(node.location(self.file))
    }

    /// An empty value counts as an empty mapping.
    pub fn mapping<'n>(&self, node: &'n Node, what: &str) -> Result<Pairs<'n>, Diagnostic> {
        match &node.content {
            Content::Mapping(pairs) => Ok(pairs),
            Content::Scalar(Value::None) => Ok(&[]),
            _ => Err(self.error(
                node,
                format!("{what} must be a mapping of `key: value` lines"),
            )),
        }
    }

    /// A mapping that has no keys but `known`.
    pub fn record<'n>(
        &self,
        node: &'n Node,
        what: &str,
        known: &[&str],
    ) -> Result<Pairs<'n>, Diagnostic> {
        let pairs = self.mapping(node, what)?;
        match pairs
            .iter()
            .find(|(key, _)| !known.contains(&key.text().as_str()))
        {
            Some((key, _)) => Err(self
                .error(key, format!("{what} has no key `{}`", key.text()))
                .suggest(&key.text(), known.iter().copied())
                .note(format!("its keys are {}", known.join(", ")))),
            None => Ok(pairs),
        }
    }

    pub fn list<'n>(&self, node: &'n Node, what: &str) -> Result<&'n [Node], Diagnostic> {
        node.items()
            .ok_or_else(|| self.error(node, format!("{what} must be a list")))
    }

    pub fn required<'n>(
        &self,
        pairs: Pairs<'n>,
        key: &str,
        owner: &Node,
    ) -> Result<&'n Node, Diagnostic> {
        get(pairs, key).ok_or_else(|| self.error(owner, format!("`{key}` is missing here")))
    }
}
