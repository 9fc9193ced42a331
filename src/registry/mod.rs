//! Turns a manifest and its modules into source code: C, C++, Rust, a framework's `spv.cpp`, or a user's own format.

mod c_kernels;
mod c_tables;
mod context;
mod frameworks;
mod identifiers;
mod kernels;
mod layouts;
mod literals;
mod options;
mod programs;
mod resources;
mod selectors;
mod store;
mod symbols;

use std::cell::LazyCell;
use std::sync::Arc;

use tera::{Context, Kwargs, State, Tera};

use self::identifiers::Language;
pub use self::identifiers::check_registry_name;
use self::layouts::Layouts;
pub use self::options::{Kind, RegistryOptions, Storage};
use self::store::Store;
use crate::build::context::BuildContext;
use crate::build::link::Build;
use crate::build::output::Output;
use crate::build::source::without_tera;
use crate::build::template::tera_error;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::files::Contents;
use crate::support::source_file::SourceFile;

const TEMPLATES: [(&str, &str); 11] = [
    ("symbols.h", include_str!("templates/symbols.h.tera")),
    ("symbols.c", include_str!("templates/symbols.c.tera")),
    ("c.h", include_str!("templates/c.h.tera")),
    ("c.c", include_str!("templates/c.c.tera")),
    ("c_data.c", include_str!("templates/c_data.c.tera")),
    ("c_names.c", include_str!("templates/c_names.c.tera")),
    ("cpp.hpp", include_str!("templates/cpp.hpp.tera")),
    ("rust.rs", include_str!("templates/rust.rs.tera")),
    (
        "rust_layouts.rs",
        include_str!("templates/rust_layouts.rs.tera"),
    ),
    ("pytorch", include_str!("templates/pytorch.cpp.tera")),
    ("executorch", include_str!("templates/executorch.cpp.tera")),
];

/// Adds the requested files to `output`.
pub fn generate(
    build: &Build,
    options: &RegistryOptions,
    build_context: &BuildContext,
    output: &mut Output,
) -> Result<()> {
    if options.kinds.is_empty() && options.templates.is_empty() {
        return Ok(());
    }
    let wants = |kind| options.kinds.contains(&kind);
    let has_storage = wants(Kind::C) || wants(Kind::Cpp) || wants(Kind::Rust);
    let store = Store::new(
        build,
        if has_storage {
            options.storage
        } else {
            Storage::Array
        },
        build_context,
    )?;
    let shaders = context::shaders(&build.manifest, &store);
    let mut writer = Writer {
        tera: Arc::new(engine(&store)?),
        context: context::shared(&build.manifest, options, &store, &shaders)?,
        output,
    };
    let name = &options.name;

    // First, since the built-in formats add private values to the context.
    for path in &options.templates {
        writer.custom(&*SourceFile::read(path)?, build)?;
    }
    let layouts = LazyCell::new(|| Layouts::new(&build.manifest));
    if wants(Kind::C) || wants(Kind::Cpp) {
        writer.context.insert("layouts", &layouts.in_c(name));
        writer
            .context
            .insert("tables", &c_tables::Tables::new(&shaders));
        writer.render("c.h", &format!("{name}.h"))?;
        writer.render("c.c", &format!("{name}.c"))?;
        if options.scope.is_some() {
            writer.render("c_names.c", &format!("{name}_names.c"))?;
        }
        for (number, modules) in store.data_files(options.data_files).iter().enumerate() {
            writer.context.insert("file_modules", modules);
            writer.render("c_data.c", &format!("{name}_data_{number}.c"))?;
        }
        store.blob.iter().try_for_each(|blob| {
            writer.add(&format!("{name}.c.bin"), Contents::of(blob.clone()))
        })?;
    }
    for (kind, language, template, extension) in [
        (Kind::Cpp, Language::Cpp, "cpp.hpp", "hpp"),
        (Kind::Rust, Language::Rust, "rust.rs", "rs"),
    ] {
        if wants(kind) {
            writer
                .context
                .insert("typed", &selectors::Typed::new(&build.manifest, language));
            match language {
                Language::Rust => writer.context.insert("layouts", &layouts.in_rust()),
                _ => writer.context.insert("layouts", &layouts.in_cpp(name)),
            }
            writer.render(template, &format!("{name}.{extension}"))?;
        }
    }
    if wants(Kind::Rust) {
        store
            .blob
            .iter()
            .try_for_each(|blob| writer.add(&format!("{name}.bin"), Contents::of(blob.clone())))?;
    }
    if wants(Kind::Symbols) {
        writer
            .context
            .insert("stems", &symbols::stems(&build.manifest)?);
        writer.render("symbols.h", &format!("{name}_symbols.h"))?;
        for (number, variants) in symbols::files(&build.manifest, options.data_files)
            .iter()
            .enumerate()
        {
            writer.context.insert("file_variants", variants);
            writer.render("symbols.c", &format!("{name}_symbols_{number}.c"))?;
        }
    }
    for kind in [Kind::PyTorch, Kind::ExecuTorch]
        .into_iter()
        .filter(|&kind| wants(kind))
    {
        frameworks::check(&build.manifest, kind)?;
        writer.render(kind.name(), "spv.cpp")?;
    }
    Ok(())
}

fn engine(store: &Store) -> Result<Tera, Diagnostic> {
    let mut tera = Tera::new();
    tera.autoescape_on(Vec::<&str>::new());
    let modules: Vec<Arc<_>> = store
        .modules
        .iter()
        .map(|module| module.bytes.clone())
        .collect();
    for (name, spell) in [
        ("words", literals::words as fn(&[u8]) -> String),
        ("bytes", literals::bytes),
    ] {
        let modules = modules.clone();
        tera.register_filter(name, move |module: i64, _: Kwargs, _: &State| {
            let bytes = usize::try_from(module)
                .ok()
                .and_then(|module| modules.get(module));
            bytes
                .map(|bytes| spell(bytes))
                .ok_or_else(|| tera::Error::message(format!("there is no module {module}")))
        });
    }
    tera.register_filter("c_string", |text: &str, _: Kwargs, _: &State| {
        literals::c_string(text)
    });
    tera.register_filter("rust_string", |text: &str, _: Kwargs, _: &State| {
        literals::rust_string(text)
    });
    tera.register_filter("json", |value: &tera::Value, _: Kwargs, _: &State| {
        serde_json::to_string(value).map_err(tera::Error::message)
    });
    tera.add_raw_templates(TEMPLATES)
        .map_err(|error| Diagnostic::new(error.to_string()))?;
    Ok(tera)
}

struct Writer<'o, 'a> {
    tera: Arc<Tera>,
    context: Context,
    output: &'o mut Output<'a>,
}

impl Writer<'_, '_> {
    fn render(&mut self, template: &'static str, file: &str) -> Result<(), Diagnostic> {
        let (tera, context) = (self.tera.clone(), self.context.clone());
        self.add(
            file,
            Contents::made_by(move |sink| {
                tera.render_to(template, &context, sink)
                    .map_err(std::io::Error::other)
            }),
        )
    }

    /// `FILE.tera` gives `FILE`.
    fn custom(&mut self, template: &SourceFile, build: &Build) -> Result<(), Diagnostic> {
        let file = without_tera(&template.name);
        if file == template.name
            || file.is_empty()
            || file.starts_with('.')
            || file == "spv"
            || file.contains('\n')
        {
            return Err(Diagnostic::new(
                "a registry template is named after the file that it makes, as `shaders.json.tera` is",
            )
            .at(template.line(0)));
        }
        let mut context = self.context.clone();
        context.insert("manifest", &build.manifest);
        let text = self
            .tera
            .render_str(&template.text, &context, false)
            .map_err(|error| tera_error(&error, template))?;
        self.add(file, Contents::of(text.into_bytes()))
    }

    fn add(&mut self, file: &str, contents: Contents<'static>) -> Result<(), Diagnostic> {
        if self.output.contains(file) {
            return Err(Diagnostic::new(format!(
                "two outputs would be named {file}"
            )));
        }
        self.output.add(file, contents);
        Ok(())
    }
}
