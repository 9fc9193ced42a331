//! Expanded text, with the way back from each of its lines to the template's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::build::source::Scan;
use crate::support::limits;
use crate::support::yaml::Value;

#[derive(Debug, thiserror::Error)]
#[error("the expanded text is over the limit of {} MiB", limits::EXPANDED_BYTES >> 20)]
pub struct TooLarge;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expansion {
    pub text: String,
    /// For each line of `text`, the template line that made it; 0 for a line that spvkiln added.
    pub lines: Vec<u32>,
    pub scan: Scan,
    /// Whether the `#version` is one that spvkiln added.
    pub has_added_version: bool,
    /// The values that the variant's expressions gave, each with its name.
    pub computed: Vec<(String, Value)>,
    /// What the template passed to `print`.
    pub printed: Vec<String>,
    /// Each name for which `device_has` said no, with the template line that asked.
    pub device_lacks: BTreeSet<(u32, String)>,
}

impl Expansion {
    /// Appends text that template line `line` made.
    pub(super) fn push(&mut self, text: &str, line: u32) -> Result<(), TooLarge> {
        if self.text.len() + text.len() > limits::EXPANDED_BYTES {
            return Err(TooLarge);
        }
        for piece in text.split_inclusive('\n') {
            if self.text.is_empty() || self.text.ends_with('\n') {
                self.lines.push(line);
            }
            self.text.push_str(piece);
        }
        Ok(())
    }

    /// Adds a line of spvkiln's own after the first `lines` lines.
    pub(super) fn insert_line(&mut self, lines: usize, line: &str) {
        let offset = self
            .text
            .split_inclusive('\n')
            .take(lines)
            .map(str::len)
            .sum();
        let ends_line = offset == 0 || self.text[..offset].ends_with('\n');
        self.text.insert_str(
            offset,
            &format!("{}{line}\n", if ends_line { "" } else { "\n" }),
        );
        self.lines.insert(lines, 0);
    }

    /// Empties the line that holds `#version`.
    pub fn remove_version(&mut self) {
        let Some(line) = self.scan.version_line else {
            return;
        };
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(line as usize - 1)
            .map(str::len)
            .sum();
        let directive = &self.text[start..];
        let length = directive.find(['/', '\n']).unwrap_or(directive.len());
        self.text.replace_range(start..start + length, "");
        self.scan = Scan::of(&self.text);
    }

    /// The text up to the end of the last line that spvkiln added, and the rest.
    pub fn split_after_added_lines(&self) -> [&str; 2] {
        let count = self
            .lines
            .iter()
            .rposition(|&line| line == 0)
            .map_or(0, |last| last + 1);
        let lines = self.text.split_inclusive('\n').take(count);
        self.text.split_at(lines.map(str::len).sum()).into()
    }

    /// The `#define` lines that spvkiln added.
    pub fn added_macros(&self) -> impl Iterator<Item = &str> {
        let added = self
            .text
            .lines()
            .zip(&self.lines)
            .filter(|(_, line)| **line == 0);
        added
            .map(|(text, _)| text)
            .filter(|text| text.starts_with("#define"))
    }

    /// The template line that made line `line` of the text, or 0.
    pub fn template_line(&self, line: u32) -> u32 {
        let index = (line as usize).min(self.lines.len()).checked_sub(1);
        index.map_or(0, |index| self.lines[index])
    }
}
