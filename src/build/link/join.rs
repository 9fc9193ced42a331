//! Makes one build of several, unless they have a name in common.

use std::collections::{BTreeMap, HashMap};

use super::build::Build;
use crate::manifest::{self, Manifest};
use crate::support::diagnostic::{Diagnostic, Failure, Hint, Result, counted};

/// Each build comes with what the user calls it: its folder, or its label.
pub fn join(builds: Vec<(String, Build)>) -> Result<Build> {
    Failure::check(clashes(&builds))?;
    let mut manifest = Manifest {
        format: manifest::FORMAT,
        toolchain: BTreeMap::new(),
        templates: Vec::new(),
        variants: Vec::new(),
        programs: Vec::new(),
        left_out: Vec::new(),
    };
    let mut modules = Vec::new();
    for (_, build) in builds {
        modules.extend(build.modules);
        manifest.toolchain.extend(build.manifest.toolchain);
        manifest.templates.extend(build.manifest.templates);
        manifest.variants.extend(build.manifest.variants);
        manifest.programs.extend(build.manifest.programs);
        manifest.left_out.extend(build.manifest.left_out);
    }
    Ok(Build { manifest, modules }.sorted())
}

/// One error for each pair of builds.
fn clashes(builds: &[(String, Build)]) -> Vec<Diagnostic> {
    let (mut owners, mut shared) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
    for (number, (_, Build { manifest, .. })) in builds.iter().enumerate() {
        let variants = manifest
            .variants
            .iter()
            .map(|variant| ("variant", &variant.name));
        let templates = manifest
            .templates
            .iter()
            .map(|template| ("template", &template.name));
        // A program is tested as a variant is, under its name.
        let programs = manifest
            .programs
            .iter()
            .map(|program| ("variant", &program.name));
        for named in variants.chain(programs).chain(templates) {
            if let Some(earlier) = owners.insert(named, number) {
                shared.entry((earlier, number)).or_default().push(named);
            }
        }
    }
    let error = |((one, other), names): ((usize, usize), Vec<(&str, &String)>)| {
        let (kind, name) = names[0];
        let mut error = Diagnostic::new(format!(
            "two {kind}s are named `{name}`: one in {}, the other in {}",
            builds[one].0, builds[other].0
        ));
        let more = names[1..]
            .iter()
            .filter(|(other, _)| *other == kind)
            .count();
        if more > 0 {
            error = error.note(format!(
                "they share the names of {} too",
                counted(more, &format!("more {kind}"))
            ));
        }
        error.hint(Hint::KeepBuildsApart)
    };
    shared.into_iter().map(error).collect()
}
