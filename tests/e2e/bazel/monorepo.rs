//! Many packages: includes across them, generated files, registries side by side, and large templates.

use super::harness::{Bazel, Version};
use crate::project::{Project, assert_same_files, files_in, run, shader, shader_with};

fn including(header: &str) -> String {
    shader_with(&format!("#include \"{header}\"\n"), "t_out[0] = VALUE;")
}

fn defining(value: u32) -> String {
    format!("#define VALUE {value}.0\n")
}

#[track_caller]
fn assert_holds(bazel: &Bazel, library: &str, value: u32) {
    bazel.run(&format!("build //{library}")).succeeds();
    let folder = bazel.path(&format!("bazel-bin/{}/spv", library.replace(':', "/")));
    let module = files_in(&folder).pop_first().unwrap().1;
    assert!(
        module
            .chunks(4)
            .any(|word| word == (value as f32).to_le_bytes()),
        "{library} lacks {value}"
    );
}

fn an_include_with_folders_means_the_file_that_it_names(bazel: &Bazel) {
    let headers = "spirv_headers(name = 'config', hdrs = ['config.glslh'])";
    for (package, value) in [("phone", 111), ("desktop", 222), ("old/desktop", 333)] {
        bazel.package(package, headers, &[("config.glslh", &defining(value))]);
    }
    bazel.package(
        "middle",
        "spirv_headers(name = 'middle', hdrs = ['middle.glslh'])",
        &[("middle.glslh", "#include \"desktop/config.glslh\"\n")],
    );
    bazel.package(
        "game",
        "spirv_library(name = 'wrong', srcs = ['a.comp'], deps = ['//phone:config'])
         spirv_library(name = 'right', srcs = ['a.comp'], deps = ['//phone:config', '//old/desktop:config', '//desktop:config'])
         spirv_library(name = 'bare', srcs = ['bare.comp'], deps = ['//phone:config'])
         spirv_library(name = 'either', srcs = ['bare.comp'], deps = ['//phone:config', '//desktop:config'])
         spirv_library(name = 'through', srcs = ['through.comp'], deps = ['//middle'])",
        &[("a.comp", &including("desktop/config.glslh")), ("bare.comp", &including("config.glslh")), ("through.comp", &including("middle.glslh"))],
    );
    assert_holds(bazel, "game:right", 222);
    assert_holds(bazel, "game:bare", 111);
    bazel
        .run("build --keep_going //game:wrong //game:either //game:through")
        .fails_with(&[
            "game/a.comp:4",
            "phone/config.glslh (of //phone:config) has that name, but lies in another folder",
            "//game:wrong sees only its own files",
            "(of //phone:config) or desktop/config.glslh (of //desktop:config)",
            "//middle:middle sees only its own files",
        ]);
}

fn generated_files_lie_among_the_sources_of_their_package(bazel: &Bazel) {
    bazel.package(
        "base",
        "spirv_headers(name = 'base', hdrs = ['config.glslh'], includes = ['.'])",
        &[("config.glslh", &defining(111))],
    );
    let copy = |from: &str, to: &str| {
        format!("genrule(name = 'copy', srcs = ['{from}'], outs = ['{to}'], cmd = 'cp $< $@')\n")
    };
    let library =
        "spirv_library(name = 'x', srcs = ['a.comp'], hdrs = ['config.glslh'], deps = ['//base'])";
    let (source, header) = (including("config.glslh"), defining(222));
    bazel.package(
        "header",
        &(copy("in", "config.glslh") + library),
        &[("a.comp", &source), ("in", &header)],
    );
    assert_holds(bazel, "header:x", 222);
    bazel.package(
        "source",
        &(copy("in", "a.comp") + library),
        &[("in", &source), ("config.glslh", &header)],
    );
    assert_holds(bazel, "source:x", 222);

    let targets = copy("shaders/a.comp", "shaders/b.comp")
        + "spirv_library(name = 'shaders', srcs = ['shaders/a.comp', ':copy'])";
    bazel.package("nested", &targets, &[("shaders/a.comp", &shader(""))]);
    bazel
        .run("build //nested:shaders")
        .fails_with(&[r#"Set `out = "shaders_spirv"`"#]);
    bazel.edit(
        "nested/BUILD",
        "':copy']",
        "':copy'], out = 'shaders_spirv'",
    );
    bazel.run("build //nested:shaders").succeeds();
    assert!(
        bazel
            .path("bazel-bin/nested/shaders_spirv/spv/b.spv")
            .exists()
    );
}

fn libraries_that_share_a_name_are_one_error(bazel: &Bazel) {
    bazel.package(
        "clash",
        "spirv_library(name = 'ml', srcs = ['a/copy.comp', 'a/fill.comp'])
         spirv_library(name = 'gfx', srcs = ['b/copy.comp', 'b/fill.comp'])
         spirv_rust_registry(name = 'x', deps = [':ml', ':gfx'])",
        &["a/copy.comp", "a/fill.comp", "b/copy.comp", "b/fill.comp"].map(|name| {
            (
                name,
                if name.starts_with('a') {
                    "#version 450\nvoid main() {}\n"
                } else {
                    "#version 460\nvoid main() {}\n"
                },
            )
        }),
    );
    let failure = bazel.run("build //clash:x").fails_with(&[
        "two variants are named `copy`: one in //clash:ml, the other in //clash:gfx",
        "1 more variant",
        "give each library a target of its own",
    ]);
    assert_eq!(
        failure.stderr.matches("error: ").count(),
        1,
        "{}",
        failure.stderr
    );
}

fn a_large_template_is_spread_over_several_actions(bazel: &Bazel) {
    let variants = "large:\n  generate_variant_forall: {N: [{RANGE: [1, 200]}]}\n";
    let large = shader_with(
        "#include \"side${N % 2}.glslh\"\n",
        "t_out[0] = ${N} * VALUE;",
    );
    let files = [
        ("large.glsl", &*large),
        ("large.yaml", variants),
        ("side0.glslh", &defining(2)),
        ("side1.glslh", &defining(3)),
        ("small.glsl", &shader("")),
    ];
    let targets = "spirv_library(name = 'x', srcs = glob(['*.glsl']), hdrs = glob(['*.glslh']), variants = ['large.yaml'], spare_actions = 8)";
    bazel.package("large", targets, &files);
    bazel.run("build //large:x").succeeds();
    let project = Project::with(&files);
    project.spvkiln("build . -o out").succeeds();
    assert_same_files(
        &files_in(&bazel.path("bazel-bin/large/x")),
        &project.files("out"),
    );

    let compiled = || {
        bazel
            .spawns("build //large:x")
            .iter()
            .filter(|spawn| spawn.mnemonic == "SpirvCompile")
            .count()
    };
    bazel.edit("large/large.glsl", "t_out[0]", "t_out[1]");
    assert_eq!(compiled(), 4);
    bazel.write("large/small.glsl", shader("t_out[0] = 1.0;"));
    assert_eq!(compiled(), 1);
}

fn two_registries_of_one_name_link_into_one_program(bazel: &Bazel) {
    for (name, storage) in [
        ("a", "array"),
        ("b", "array"),
        ("c", "embed"),
        ("d", "embed"),
    ] {
        let targets = format!(
            "spirv_library(name = 'kernels', srcs = ['{name}.comp'])
             spirv_cc_registry(name = 'registry', storage = '{storage}', deps = [':kernels'])
             cc_library(name = '{name}', srcs = ['use.cc'], deps = [':registry'])"
        );
        let user = format!(
            "#include \"{name}/registry.hpp\"\n\
             const char *in_{name}() {{ return registry_find(\"{name}\") == registry::find(\"{name}\") ? registry::get(registry::Variant{{}}).name : \"?\"; }}\n"
        );
        bazel.package(
            name,
            &targets,
            &[(&format!("{name}.comp"), &shader("")), ("use.cc", &user)],
        );
    }
    bazel.package(
        "both",
        "[cc_binary(name = 'x%d' % n, srcs = ['main.cc'], linkstatic = n, deps = ['//a', '//b', '//c', '//d']) for n in [0, 1]]
         cc_binary(name = 'foreign', srcs = ['foreign.c'], deps = ['//b:registry'])
         cc_library(name = 'mixed', srcs = ['mixed.c'], deps = ['//a:registry', '//b:registry'])",
        &[
            ("main.cc", "#include <cstdio>\nconst char *in_a(), *in_b(), *in_c(), *in_d();\nint main() { std::printf(\"[%s %s %s %s]\", in_a(), in_b(), in_c(), in_d()); }\n"),
            ("foreign.c", "const void *registry_find(const char *);\nint main(void) { return !registry_find(\"b\"); }\n"),
            ("mixed.c", "#include \"a/registry.h\"\n#include \"b/registry.h\"\n"),
        ],
    );
    bazel
        .run("build //both:x0 //both:x1 //both:foreign --copt=-Wall --copt=-Werror")
        .succeeds();
    let start = |name: &str| {
        run(&mut bazel
            .project
            .command(bazel.path(&format!("bazel-bin/both/{name}"))))
        .succeeds()
    };
    start("x0").says("[a b c d]");
    start("x1").says("[a b c d]");
    start("foreign");
    bazel
        .run("build //both:mixed")
        .fails_with(&["includes two registries that are named registry"]);
}

#[test]
fn packages_work_together() {
    for version in [Version::Seven, Version::Nine] {
        let bazel = Bazel::example(version);
        an_include_with_folders_means_the_file_that_it_names(&bazel);
        generated_files_lie_among_the_sources_of_their_package(&bazel);
        libraries_that_share_a_name_are_one_error(&bazel);
        a_large_template_is_spread_over_several_actions(&bazel);
        if version == Version::Seven {
            two_registries_of_one_name_link_into_one_program(&bazel);
        }
    }
}

#[test]
fn warnings_fail_a_library_and_a_check_that_deny_them() {
    let bazel = Bazel::example(Version::Seven);
    bazel.package(
        "loud",
        "spirv_library(name = 'unread', srcs = ['a.comp'], variants = ['a.yaml'])
         spirv_library(name = 'guarded', srcs = ['b.comp'], std = '450')
         spirv_library(name = 'strict_unread', srcs = ['a.comp'], variants = ['a.yaml'], deny_warnings = True)
         spirv_library(name = 'strict_guarded', srcs = ['b.comp'], std = '450', deny_warnings = True)
         spirv_check_test(name = 'lenient', deps = [':unread', ':guarded'])
         spirv_check_test(name = 'check_unread', deps = [':unread'], deny_warnings = True)
         spirv_check_test(name = 'check_guarded', deps = [':guarded'], deny_warnings = True)",
        &[
            ("a.comp", &shader("t_out[gl_GlobalInvocationID.x] = 1;")),
            ("a.yaml", "a: {generate_variant_forall: {N: [1, 2]}}"),
            ("b.comp", "#define __B__\nlayout(binding = 0) buffer Out { int v[]; };\nvoid main() { v[gl_GlobalInvocationID.x] = 1; }\n"),
        ],
    );
    bazel
        .run("test //loud:lenient //loud:unread //loud:guarded")
        .succeeds();
    for (name, text) in [
        ("unread", "nothing reads the axis `N`"),
        ("guarded", "consecutive underscores"),
    ] {
        bazel
            .run(&format!("build //loud:strict_{name}"))
            .fails_with(&[text, "`deny_warnings` is set"]);
        bazel
            .run(&format!("test //loud:check_{name} --test_output=errors"))
            .exits(3)
            .says(text);
    }
}

/// The stand-in for the build script only counts its runs; `scripts/test` runs the real one.
#[test]
fn a_toolchain_from_source_is_built_again_when_any_of_its_files_changes() {
    let mut bazel = Bazel::example(Version::Seven);
    let project = &bazel.project;
    let log = project.path("builds");
    project.write(
        "spvkiln/Cargo.toml",
        std::fs::read(crate::project::checkout("Cargo.toml")).unwrap(),
    );
    project.script(
        "spvkiln/scripts/build",
        &format!(
            "echo \"flags=${{RUSTFLAGS:-}} offline=${{CARGO_NET_OFFLINE:-}}\" >>{log:?}\nmkdir -p \"$CARGO_TARGET_DIR\"\ncp -R {:?} \"$CARGO_TARGET_DIR\"",
            crate::project::dist().parent().unwrap()
        ),
    );
    let files = [
        "src/lib.rs",
        "build/main.rs",
        "shaderc/patches/a.patch",
        "shaderc/prepare.py",
    ];
    files
        .iter()
        .for_each(|file| project.write(&format!("spvkiln/{file}"), ""));
    project.script("bin/cargo", "exit 1");
    let path = format!("{}:/usr/bin:/bin", project.path("bin").display());
    bazel.toolchain("");
    bazel.set_variable("PATH", path.into());
    bazel.set_variable("RUSTFLAGS", "-Ctarget-cpu=native".into());
    for (builds, edited) in (1..).zip(["README.md"].iter().chain(&files)) {
        bazel.project.write(&format!("spvkiln/{edited}"), "edited");
        bazel.run("build //shaders:kernels").succeeds();
        assert_eq!(
            bazel.project.read("builds"),
            "flags= offline=true\n".repeat(builds),
            "{edited}"
        );
    }
}
