//! From an instruction to the line that the user wrote.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::Op;

use crate::devices::simulator::program::Site;
use crate::manifest::Variant;
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};
use crate::support::diagnostic::Location;

/// A line of a template or a header.
pub struct Line {
    pub location: Location,
    /// The text of the line before it.
    pub above: String,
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
    pub template: Location,
}

impl Lines {
    pub fn of(index: &Index, variant: &Variant, sources: Option<&dyn SourceLines>) -> Self {
        let (mut marks, mut numbers, mut is_in_block) =
            (Vec::new(), BTreeMap::<(Id, u32), usize>::new(), false);
        for encoded in index.module.code().filter(|_| sources.is_some()) {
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
        let mut places = vec![(String::new(), 0); numbers.len()];
        for ((file, line), number) in numbers {
            places[number] = (index.string(file).unwrap_or_default(), line);
        }
        // Line 0 of any file stands for the template as a whole.
        places.push((String::new(), 0));
        let mut lines = sources
            .map(|sources| sources.locate(&variant.name, &places))
            .unwrap_or_default();
        let own_name = || {
            Location::file(
                variant
                    .sources
                    .first()
                    .map_or(&variant.template, |source| &source.name),
            )
        };
        let template = lines
            .pop()
            .flatten()
            .map_or_else(own_name, |line| line.location);
        Self {
            marks,
            lines,
            template,
        }
    }

    pub fn at(&self, site: Site) -> Option<&Line> {
        let after = self.marks.partition_point(|&(start, _)| start <= site);
        self.lines[self.marks[after.checked_sub(1)?].1].as_ref()
    }

    /// Each line that has code, and whether one of these stretches of the module holds some of it.
    pub fn coverage(&self, reached: &BTreeSet<(Site, Site)>) -> Vec<(&Location, bool)> {
        let mut is_reached = vec![false; self.lines.len()];
        for &(start, end) in reached {
            let from = self.marks.partition_point(|&(site, _)| site < start);
            let inside = self.marks[from..]
                .iter()
                .take_while(|&&(site, _)| site < end);
            inside.for_each(|&(_, line)| is_reached[line] = true);
        }
        let lines = self.lines.iter().zip(is_reached);
        lines
            .filter_map(|(line, is_reached)| Some((&line.as_ref()?.location, is_reached)))
            .collect()
    }
}
