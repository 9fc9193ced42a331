//! Holds the specialisation constants that a variant file declares against those of the module.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::build::expand::Listed;
use crate::manifest::{Binding, Interface, Member, SpecSet};
use crate::spirv::binary::Module;
use crate::spirv::specialised::specialise_interface;
use crate::support::diagnostic::Diagnostic;

type Values = BTreeMap<String, Value>;

/// `module` is the finished one. If no set changes the length of an array in a block, those lengths count as fixed.
pub fn of(
    declared: &Listed<Values>,
    interface: &mut Interface,
    module: &[u8],
) -> Result<Vec<SpecSet>, Diagnostic> {
    let mut resizes_blocks = false;
    let set = |values: &Values| {
        check(values, interface)?;
        let module = Module::from_bytes(module).map_err(Diagnostic::new)?;
        let mut specialised = interface.clone();
        let constants = specialised.take_constants(values);
        specialise_interface(&mut specialised, &module, &constants);
        if specialised
            .entry_points
            .iter()
            .any(|entry| entry.local_size.is_some_and(|size| size.contains(&0)))
        {
            return Err(Diagnostic::new(
                "with these constants, the workgroup is empty",
            ));
        }
        let members = |interface: &Interface| {
            let blocks = interface.bindings.iter().flat_map(Binding::declarations);
            Vec::from_iter(
                blocks
                    .map(|block| &block.members)
                    .chain([&interface.push_constants])
                    .cloned(),
            )
        };
        resizes_blocks |= members(&specialised) != members(interface);
        Ok(SpecSet::new(values.clone(), specialised))
    };
    let sets: Result<_, _> = declared.items.iter().map(set).collect();
    if !resizes_blocks {
        fix_lengths(&mut interface.push_constants);
        for binding in &mut interface.bindings {
            fix_lengths(&mut binding.members);
            for alias in &mut binding.aliases {
                fix_lengths(&mut alias.members);
            }
        }
    }
    sets.map_err(|error| error.at(declared.place.clone()))
}

fn fix_lengths(members: &mut [Member]) {
    for member in members {
        member.layout.specialised.clear();
        fix_lengths(&mut member.layout.members);
    }
}

fn check(values: &Values, interface: &Interface) -> Result<(), Diagnostic> {
    if interface.opencl.is_some() {
        return Err(
            Diagnostic::new("the constants of an OpenCL kernel belong to each dispatch")
                .note("give them in a case"),
        );
    }
    let constants = &interface.spec_constants;
    for (key, value) in values {
        let Some(constant) = constants.iter().find(|constant| constant.is_called(key)) else {
            let error =
                Diagnostic::new(format!("the shader has no specialisation constant `{key}`"));
            return Err(error.suggest(key, constants.iter().map(|constant| constant.name.as_str())));
        };
        if constant.bits_of(value).is_none() {
            return Err(Diagnostic::new(format!(
                "`{key}` is of type {}, which cannot hold {value}",
                constant.element
            )));
        } else if values
            .keys()
            .filter(|other| constant.is_called(other))
            .count()
            > 1
        {
            return Err(Diagnostic::new(format!(
                "`{}` is given both by its name and by its id",
                constant.name
            )));
        }
    }
    Ok(())
}
