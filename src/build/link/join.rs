//! Makes one build of several, unless they give one name to different things.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::build::Build;
use crate::manifest::{self, Manifest, Template, Variant};
use crate::support::diagnostic::{Diagnostic, Failure, Hint, Result, counted};

/// Each build comes with what the user calls it: its folder, or its label.
pub fn join(mut builds: Vec<(String, Build)>) -> Result<Build> {
    drop_repeats(&mut builds);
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

/// Leaves out each template and program that an earlier build has just the same, as when libraries share a stage.
fn drop_repeats(builds: &mut [(String, Build)]) {
    fn variants_of<'a>(
        manifest: &'a Manifest,
        template: &'a Template,
    ) -> impl Iterator<Item = &'a Variant> {
        manifest
            .variants
            .iter()
            .filter(|variant| variant.template == template.name)
    }
    for number in 1..builds.len() {
        let (earlier, later) = builds.split_at_mut(number);
        let earlier = || earlier.iter().map(|(_, build)| &build.manifest);
        let Build { manifest, modules } = &mut later[0].1;
        let is_repeated = |template: &&Template| {
            earlier().any(|other| {
                other.templates.contains(template)
                    && variants_of(other, template).eq(variants_of(manifest, template))
            })
        };
        let repeated = HashSet::<String>::from_iter(
            manifest
                .templates
                .iter()
                .filter(is_repeated)
                .map(|template| template.name.clone()),
        );
        let pairs = manifest.variants.drain(..).zip(std::mem::take(modules));
        (manifest.variants, *modules) = pairs
            .filter(|(variant, _)| !repeated.contains(&variant.template))
            .unzip();
        manifest
            .templates
            .retain(|template| !repeated.contains(&template.name));
        manifest
            .programs
            .retain(|program| !earlier().any(|other| other.programs.contains(program)));
    }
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
