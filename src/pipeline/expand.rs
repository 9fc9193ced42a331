//! The first step: from declared files to one unit for each template.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assemble::Assembler;
use super::headers::Headers;
use super::plan::{Plan, same_name};
use super::render::{Rendered, Renderer};
use super::unit::{Text, Unit};
use super::{Output, Settings, Workshop};
use crate::diagnostic::{Diagnostic, Failure, Location, Result};
use crate::digest::Digest;
use crate::manifest::SourceDigest;
use crate::matrix::{Entry, Variant};
use crate::profile::Profile;
use crate::source::{
    self, Declared, Includable, Includes, Language, Scan, Shader, SourceFile, Tree, file_name, is_header,
    stem,
};
use crate::spirv::Module;
use crate::template::Expansion;
use crate::workers::Worker;

pub struct Expanded {
    /// Sorted by template. A shader that turned out to be a header has none.
    pub units: Vec<Unit>,
    /// Every file that was read and every folder that was listed, for a depfile.
    pub inputs: BTreeSet<PathBuf>,
}

/// A shader, expanded for each of its variants.
pub struct Draft<'a> {
    pub shader: &'a Shader,
    pub entry: Option<&'a Entry>,
    pub prebuilt: Option<Module>,
    pub variants: Vec<(Variant, Arc<Text>)>,
    /// Held back, since they do not count if the shader is only a header.
    pub errors: Option<Vec<Diagnostic>>,
}

pub fn expand(declared: &Declared, settings: &Settings, workshop: &Workshop) -> Result<Expanded> {
    let tree = source::discover(declared, &Output::holds_one)?;
    tree.warnings.iter().for_each(|warning| workshop.warn(warning.clone()));
    let plan = workshop.timeline.record("step", "read variant files", None, || Plan::new(&tree))?;
    let device = settings
        .fit
        .as_ref()
        .map_or_else(|| Profile::baseline(settings.target.vulkan()), |fit| fit.profile.clone());
    let renderer = Renderer::new(settings, &device, workshop)?;

    workshop.timeline.begin("expanding", tree.shaders.len());
    let shaders: Vec<&Shader> = tree.shaders.iter().collect();
    let mut drafts = workshop.pool.map(&shaders, |worker, shader| {
        let draft = Draft::new(worker, shader, &plan, &renderer);
        workshop.timeline.advance();
        draft
    });

    let shader_paths: HashSet<&Path> = shaders.iter().map(|shader| shader.path.as_path()).collect();
    let includes = Includes::new(&tree, &declared.include_folders, |path| {
        let (_, variants) = plan.of(path).filter(|_| !shader_paths.contains(path))?;
        Some(variants.iter().map(|variant| variant.name.clone()).collect())
    })?;
    let texts = drafts
        .iter()
        .flat_map(|draft| draft.variants.iter().map(|(_, text)| (draft.shader.path.as_path(), text)));
    let headers = Headers::follow(&includes, texts, |new| {
        workshop.pool.map(new, |worker, header| expand_header(worker, header, &plan, &renderer))
    });

    let included = headers.included_files();
    let mut inputs: BTreeSet<PathBuf> =
        included.iter().chain(&shader_paths).map(|path| path.to_path_buf()).collect();
    inputs.extend(
        tree.variant_files
            .iter()
            .map(|file| &file.path)
            .chain(&tree.searched)
            .chain(&settings.preludes)
            .cloned(),
    );
    inputs.extend(settings.externals.values().map(|external| external.path.clone()));
    let by_unreached = match drafts
        .iter()
        .any(|draft| !included.contains(draft.shader.path.as_path()) && draft.looks_like_header())
    {
        true => included_by_unreached_headers(&tree, &includes, &mut inputs),
        false => HashSet::new(),
    };
    drafts.retain(|draft| {
        draft.entry.is_some()
            || !(included.contains(draft.shader.path.as_path()) || by_unreached.contains(&draft.shader.path))
    });

    let assembler = Assembler::new(settings, &renderer, &headers, workshop);
    drafts.retain(|draft| assembler.is_wanted(draft));
    if drafts.is_empty() {
        let places: Vec<String> = declared.sources.iter().map(|path| path.display().to_string()).collect();
        let error = Diagnostic::new(format!("no shader was found in {}", places.join(", ")));
        return Err(error
            .note("shaders end in .glsl, .comp, .vert, .frag or another stage's extension")
            .into());
    }
    for draft in drafts.iter().filter(|draft| draft.errors.is_none() && draft.variants.is_empty()) {
        let warning = Diagnostic::new(format!("`{}` has no variants", draft.shader.name));
        workshop
            .warn(draft.entry.into_iter().fold(warning, |warning, entry| warning.at(entry.location.clone())));
    }
    let mut errors = name_clashes(&drafts);
    let units = drafts
        .into_iter()
        .filter_map(|draft| assembler.unit(draft).map_err(|more| errors.extend(more)).ok())
        .collect::<Vec<_>>();
    Failure::check(errors)?;
    assembler.warn_of_unused_compilers(&units);
    Ok(Expanded { units, inputs })
}

impl<'a> Draft<'a> {
    fn new(worker: &mut Worker, shader: &'a Shader, plan: &'a Plan, renderer: &Renderer) -> Self {
        let (entry, variants) = plan.of(&shader.path).map_or_else(
            || (None, vec![Variant::only(&shader.name)]),
            |(entry, variants)| (Some(entry), variants.clone()),
        );
        let mut draft = Self { shader, entry, prebuilt: None, variants: Vec::new(), errors: None };
        let texts = match shader.language {
            Language::Binary => draft
                .read_prebuilt()
                .map(|text| vec![Some(text); variants.len()])
                .map_err(|error| vec![error]),
            _ => SourceFile::read(&shader.path)
                .map_err(|error| vec![error])
                .and_then(|file| renderer.render(worker, &file, entry, &variants)),
        };
        match texts {
            Ok(texts) => {
                draft.variants = variants
                    .into_iter()
                    .zip(texts)
                    .filter_map(|(variant, text): (_, Rendered)| Some((variant, text?)))
                    .collect()
            }
            Err(mut errors) => {
                let lacks_parameter =
                    |error: &&mut Diagnostic| entry.is_none() && error.message.starts_with("NameError");
                for error in errors.iter_mut().filter(lacks_parameter) {
                    let how = if shader.named { "; name that file beside the shader" } else { "" };
                    error.notes.push(format!("no variant file has an entry for `{}`{how}", shader.name));
                }
                draft.errors = Some(errors);
            }
        }
        draft
    }

    fn read_prebuilt(&mut self) -> Result<Arc<Text>, Diagnostic> {
        let path = &self.shader.path;
        let bytes = crate::text::read_bytes(path)?;
        self.prebuilt = Some(
            Module::from_bytes(&bytes)
                .map_err(|error| Diagnostic::new(error.to_string()).at(Location::of(path)))?,
        );
        let source = SourceDigest { name: file_name(path), sha256: Digest::of(bytes) };
        Ok(Arc::new(Text {
            source,
            origin: SourceFile::holding(path, String::new()),
            expansion: Expansion::default(),
        }))
    }

    fn looks_like_header(&self) -> bool {
        self.entry.is_none()
            && self.shader.language == Language::Glsl
            && self.variants.iter().all(|(_, text)| text.expansion.scan.version_line.is_none())
    }

    pub fn place_of(&self, variant: &Variant) -> Location {
        self.entry.map_or_else(|| Location::of(&self.shader.path), |entry| entry.file.line(variant.line))
    }
}

fn expand_header(
    worker: &mut Worker,
    header: &Includable,
    plan: &Plan,
    renderer: &Renderer,
) -> Result<Arc<Text>, Vec<Diagnostic>> {
    let file = SourceFile::read(&header.file).map_err(|error| vec![error])?;
    let planned = header.variant.zip(plan.of(&header.file));
    let variant = planned
        .map_or_else(|| Variant::only(stem(&header.name)), |(index, (_, variants))| variants[index].clone());
    let entry = planned.map(|(_, (entry, _))| entry);
    let text = renderer.render(worker, &file, entry, std::slice::from_ref(&variant))?.pop().flatten();
    let skipped = || {
        vec![
            Diagnostic::new(format!("`{}` is included, but `skip_if` leaves it out", header.name))
                .at(file.line(0)),
        ]
    };
    let mut text = text.ok_or_else(skipped)?;
    if let (Some(text), Some(_)) = (Arc::get_mut(&mut text), entry) {
        // A header's parameters stand nowhere else in the manifest.
        text.source = SourceDigest {
            name: header.name.clone(),
            sha256: Digest::of_value(&(text.source.sha256, &variant.parameters)),
        };
    }
    Ok(text)
}

/// A file that only an unused header includes is no shader either.
fn included_by_unreached_headers(
    tree: &Tree,
    includes: &Includes,
    inputs: &mut BTreeSet<PathBuf>,
) -> HashSet<PathBuf> {
    let mut included = HashSet::new();
    for path in tree.files.iter().filter(|path| is_header(&file_name(path))) {
        let wanted = crate::text::read(path).map(|text| Scan::of(&text).includes).unwrap_or_default();
        included.extend(
            wanted.iter().filter_map(|wanted| includes.resolve(path, wanted).ok()).map(|found| found.file),
        );
        inputs.insert(path.clone());
    }
    included
}

fn name_clashes(drafts: &[Draft]) -> Vec<Diagnostic> {
    let twins = drafts.windows(2).filter(|pair| pair[0].shader.name == pair[1].shader.name);
    let mut errors: Vec<Diagnostic> = twins
        .map(|pair| {
            same_name("templates", &pair[0].shader.name, [0, 1].map(|n| Location::of(&pair[n].shader.path)))
        })
        .collect();
    if !errors.is_empty() {
        return errors;
    }
    // Where the file system ignores case, two such names would be one file.
    let folded = |name: &str| {
        if cfg!(any(windows, target_vendor = "apple")) { name.to_lowercase() } else { name.to_owned() }
    };
    let (mut first_of, mut reported) = (HashMap::new(), HashSet::new());
    for (number, draft) in drafts.iter().enumerate() {
        for (variant, _) in &draft.variants {
            let Some((other_draft, other)) = first_of.insert(folded(&variant.name), (draft, variant)) else {
                continue;
            };
            if reported.insert((number, variant.line)) {
                errors.push(same_name(
                    "variants",
                    &variant.name,
                    [other_draft.place_of(other), draft.place_of(variant)],
                ));
            }
        }
    }
    errors
}
