//! Splits a stage's variables into the scalars and vectors that take a location each.

use super::interface::{ElementType, Layout, StageVariable};

/// The most that a stage's inputs or outputs may take; more than any device has.
pub const LOCATIONS: usize = 256;

/// One scalar or vector of a stage's interface.
pub struct Lane {
    pub location: u32,
    pub component: u32,
    pub element: ElementType,
    pub components: u32,
}

impl StageVariable {
    /// Splits arrays, matrices and structures. `None` if the variable goes past [`LOCATIONS`].
    pub fn lanes(&self) -> Option<Vec<Lane>> {
        let (mut lanes, mut layout) = (Vec::new(), self.layout.clone());
        layout
            .lengths
            .drain(..usize::from(self.per_vertex).min(layout.lengths.len()));
        split(&layout, self.component, &mut { self.location }, &mut lanes)?;
        Some(lanes)
    }
}

fn split(layout: &Layout, component: u32, next: &mut u32, lanes: &mut Vec<Lane>) -> Option<()> {
    let repeats = layout
        .lengths
        .iter()
        .fold(layout.columns, |count, &length| {
            count.saturating_mul(length)
        });
    (repeats as usize + lanes.len() <= LOCATIONS && (*next as usize) < LOCATIONS).then_some(())?;
    for _ in 0..repeats {
        if layout.element == ElementType::Struct {
            layout
                .members
                .iter()
                .try_for_each(|member| split(&member.layout, 0, next, lanes))?;
        } else {
            lanes.push(Lane {
                location: *next,
                component,
                element: layout.element,
                components: layout.components,
            });
            *next += (layout.element.size() * layout.components.min(4)).div_ceil(16);
        }
    }
    Some(())
}
