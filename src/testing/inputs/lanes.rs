//! Splits a stage's variables into the scalars and vectors that take a location each.

use super::unsupported::Unsupported;
use crate::manifest::{ElementType, Layout, StageVariable};
use crate::testing::limits::LOCATIONS;

/// One scalar or vector of a stage's interface.
pub struct Lane {
    pub location: u32,
    pub component: u32,
    pub element: ElementType,
    pub components: u32,
}

/// Splits arrays, matrices and structures into the locations that they take.
pub fn lanes(variable: &StageVariable) -> Result<Vec<Lane>, Unsupported> {
    fn split(layout: &Layout, component: u32, next: &mut u32, lanes: &mut Vec<Lane>) -> Option<()> {
        let repeats = layout
            .lengths
            .iter()
            .fold(layout.columns, |count, &length| {
                count.saturating_mul(length)
            });
        (repeats as usize + lanes.len() <= LOCATIONS && (*next as usize) < LOCATIONS)
            .then_some(())?;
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
    let mut lanes = Vec::new();
    split(
        &variable.layout,
        variable.component,
        &mut { variable.location },
        &mut lanes,
    )
    .ok_or_else(|| Unsupported::TooManyLocations(variable.name.clone()))?;
    Ok(lanes)
}
