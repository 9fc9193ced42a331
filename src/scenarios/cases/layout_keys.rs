//! Reads the keys of a case that describe its resources, rather than their values.

use super::case::MemoryLayout;
use super::node::{Node, Result};
use crate::dispatch::data::Format;
use crate::dispatch::job::Sampler;
use crate::manifest::Filter;

pub fn of(case: &Node) -> Result<MemoryLayout> {
    let numbers = |node: &Node| node.by_name(Node::whole);
    let format = |node: &Node| Format::try_from(node.text()?).map_err(|cause| node.error(cause));
    Ok(MemoryLayout {
        byte_sizes: case.or_default("byte_sizes", numbers)?,
        formats: case.or_default("formats", |node| node.by_name(format))?,
        samplers: case.or_default("samplers", |node| node.by_name(sampler))?,
        addresses: case.or_default("addresses", numbers)?,
        overlaps: case.or_default("overlaps", |node| node.each().iter().map(numbers).collect())?,
        unknown: case.or_default("unknown", |node| {
            node.each().iter().map(Node::located_text).collect()
        })?,
    })
}

fn sampler(node: &Node) -> Result<Sampler> {
    node.allow_only(&["filter", "addressing", "normalized"])?;
    let usual = Sampler::default();
    Ok(Sampler {
        is_linear: node.or_default("filter", |filter| {
            Ok(filter.parsed::<Filter>()? == Filter::Linear)
        })?,
        is_normalised: node
            .get("normalized")
            .map_or(Ok(usual.is_normalised), |flag| flag.flag())?,
        addressing: node
            .get("addressing")
            .map_or(Ok(usual.addressing), |mode| mode.parsed())?,
    })
}
