//! The second step: from units to modules, each unit with its part of the manifest.

mod batch;
mod explain;
mod fragment;
mod history;
mod keys;
mod membership;
mod misfits;
mod spec_sets;

use std::collections::BTreeMap;

use self::batch::{Batches, Made, Miss, Product};
pub use self::fragment::Fragment;
pub use self::membership::{Membership, NARROWING};
use self::misfits::Misfits;
use super::context::BuildContext;
use super::expand::{Unit, VariantSources};
use super::toolchain::Remarks;
use crate::manifest::target::Stage;
use crate::manifest::{self, Interface};
use crate::spirv::needs::add_feature;
use crate::support::diagnostic::{Diagnostic, Failure, Result, counted};

/// Unoptimised modules wait in memory between the halves, so a large build goes in batches.
const BATCH: usize = 2048;

/// One fragment for each unit, in order.
pub fn compile(units: &[Unit], context: &BuildContext) -> Result<Vec<Fragment>> {
    let empty = |unit: &Unit| Fragment {
        template: unit.template.clone(),
        variants: Vec::new(),
        left_out: Vec::new(),
        memberships: Vec::new(),
        tools: BTreeMap::new(),
        compiled: Vec::new(),
    };
    let mut fragments: Vec<Fragment> = units.iter().map(empty).collect();
    let numbered = units.iter().enumerate().flat_map(|(number, unit)| {
        unit.variants
            .iter()
            .map(move |variant| (number, VariantSources::new(unit, variant)))
    });
    let jobs: Vec<(usize, VariantSources)> = numbered.collect();
    let batches = Batches::new(units, context);
    let mut misfits = Misfits::default();
    let mut errors = Vec::new();
    let mut not_tried = 0;
    for batch in jobs.chunks(BATCH) {
        for ((number, sources), attempt) in batch.iter().zip(batches.run(batch)) {
            let Made {
                interface,
                warnings,
                product,
                reason,
            } = match attempt {
                Ok(made) => made,
                Err(Miss::Failed(error)) => {
                    errors.push(error);
                    continue;
                }
                Err(Miss::NotTried) => {
                    not_tried += 1;
                    continue;
                }
            };
            let warnings = warnings
                .iter()
                .map(|warning| explain::translate_error(sources, warning));
            if context.refuses_compiler_warnings {
                errors.extend(warnings.map(|warning| {
                    warning.note("this command takes the compiler's warnings for errors")
                }));
            } else {
                warnings.for_each(|warning| context.warn(warning));
            }
            errors.extend(explain::wide_half(sources));
            explain::warn_of_module(sources, &interface, &product.remarks, context);
            let (fragment, bytes) = (&mut fragments[*number], product.bytes.clone());
            let tools = sources.variant.tools(product.remarks.used_declared);
            fragment
                .memberships
                .extend(Membership::of(sources, &interface));
            let mut variant = describe(sources, interface, product);
            if let Some(declared) = &sources.variant.spec_sets {
                match spec_sets::of(declared, &mut variant.interface, &bytes) {
                    Ok(sets) => variant.spec_sets = sets,
                    Err(error) => errors.push(error.in_variant(&sources.variant.label)),
                }
            }
            match misfits.check(sources, &variant) {
                Some(left_out) => fragment.left_out.push(left_out),
                None => {
                    fragment
                        .tools
                        .extend(tools.map(|tool| {
                            (tool.kind.to_string(), format!("sha256:{}", tool.digest))
                        }));
                    fragment
                        .compiled
                        .extend(reason.map(|reason| (variant.name.clone(), reason)));
                    fragment.variants.push((variant, bytes));
                }
            }
        }
    }
    batches.end();
    errors.extend(misfits.errors(context));
    if not_tried > 0 {
        let variants = counted(not_tried, "more variant");
        errors.push(Diagnostic::new(format!(
            "{variants} went untried, since each might run into the same limit"
        )));
    }
    Failure::check(errors).map(|()| fragments)
}

fn describe(sources: &VariantSources, interface: Interface, product: Product) -> manifest::Variant {
    let (
        planned,
        Remarks {
            needs,
            optimization,
            fallback,
            validated,
            ..
        },
    ) = (sources.variant, product.remarks);
    let mut variant = manifest::Variant {
        name: planned.name.clone(),
        template: sources.unit.template.name.clone(),
        family: planned.family.clone(),
        parameters: planned.parameters.clone(),
        stage: interface
            .entry_points
            .first()
            .map_or(Stage::Compute, |entry| entry.stage),
        target_env: planned.finish.target,
        optimization,
        fallback,
        validated,
        path: manifest::Variant::path_of(&planned.name),
        size: product.bytes.len(),
        sha256: product.sha256,
        interface,
        needs,
        spec_sets: Vec::new(),
        shipped: None,
        required_subgroup_size: planned.subgroup_size,
        metadata: planned.metadata.clone(),
        options: planned.options.clone(),
        sources: sources.digests(),
    };
    if planned.subgroup_size.is_some() {
        add_feature(
            &mut variant.needs,
            "subgroupSizeControl",
            variant.target_env,
        );
    }
    variant
}
