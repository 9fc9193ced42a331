//! The CMake package and the Cargo build script helper, through their examples.

use crate::project::{Project, Run, SPVKILN, checkout, lavapipe_driver, run, shader, tool};

fn configure(project: &Project, source: &str, more: &[&str]) {
    let found = [
        format!("-Dspvkiln_DIR={}", checkout("cmake").display()),
        format!("-DSPVKILN_EXECUTABLE={SPVKILN}"),
    ];
    run(project
        .command("cmake")
        .args(["-S", source, "-B", "build"])
        .args(found)
        .args(more))
    .succeeds();
}

fn build(project: &Project) -> Run {
    run(project.command("cmake").args(["--build", "build"]))
}

#[test]
fn the_cmake_example_runs_on_lavapipe_and_follows_reordered_members_and_a_nested_header() {
    let project = Project::new();
    project.copy("examples/cmake", "cmake");
    project.copy("examples/kernels", "kernels");
    configure(
        &project,
        "cmake",
        &[
            "-GNinja",
            &format!("-DCMAKE_PREFIX_PATH={}", tool("vulkan").display()),
        ],
    );
    build(&project).succeeds();
    let driver = lavapipe_driver();
    let example = || {
        run(project
            .command(project.path("build/run_scale"))
            .env("VK_DRIVER_FILES", &driver))
    };
    example()
        .succeeds()
        .says("scale_float_buffer scaled 256 numbers");
    build(&project).succeeds().says("no work to do");

    project.edit(
        "kernels/scale.glsl",
        "  int texels;\n  float factor;",
        "  float factor;\n  vec3 spare;\n  int texels;",
    );
    build(&project).succeeds();
    example().succeeds().says("scaled 256 numbers");

    // The example checks its numbers, so a header that spoils them shows that the edit got there.
    project.write(
        "kernels/indexing.glslh",
        project.read("kernels/indexing.glslh") + "#define int(x) int((x) + 1u)\n",
    );
    build(&project).succeeds();
    example().fails_with(&["element 1 is 0, not 2.5"]);
    build(&project).succeeds().says("no work to do");
}

#[test]
fn cmake_runs_the_hosts_compiler_when_cross_compiling() {
    let lists = "cmake_minimum_required(VERSION 3.21)\nproject(cross LANGUAGES C)\nfind_package(spvkiln REQUIRED)\n\
        spvkiln_add_library(my-kernels SOURCES \"my shaders\" STORAGE embed OPTIMIZE size ENV N=2 PROFILE vulkan1.2 DEBUG)\n";
    let project = Project::with(&[
        ("CMakeLists.txt", lists),
        ("my shaders/t.glsl", &shader("t_out[0] = ${N};")),
    ]);
    // The target's root has a program of the same name, which must not be chosen.
    project.write("root/bin/spvkiln", "for another processor");
    run(project.command("chmod").args(["+x", "root/bin/spvkiln"])).succeeds();
    project.write(
        "root/include/string.h",
        "int strcmp(const char *, const char *);\n",
    );
    let root = project.path("root").display().to_string();
    let toolchain = format!(
        "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_C_COMPILER clang)\nset(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)\n\
         set(CMAKE_C_FLAGS \"-ffreestanding -nostdlibinc -I{root}/include -ffile-prefix-map=/=/elsewhere/\")\nset(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n\
         set(CMAKE_FIND_ROOT_PATH {root})\nset(CMAKE_PREFIX_PATH {root})\nset(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM BOTH)\n"
    );
    project.write("arm.cmake", toolchain);
    project.copy("cmake", "package");
    project
        .shell(
            "cmake -B build -G 'Unix Makefiles' --toolchain arm.cmake -Dspvkiln_DIR=$PWD/package",
        )
        .succeeds();
    build(&project).succeeds();
    run(project
        .command("readelf")
        .args(["-h", "build/libmy-kernels.a"]))
    .succeeds()
    .says("AArch64");
    let variant = &project.json("build/my-kernels.spvkiln/manifest.json")["variants"][0];
    assert_eq!(
        [
            &variant["optimization"],
            &variant["target_env"],
            &variant["options"]["env"]["N"]
        ],
        ["size", "vulkan1.2", "2"]
    );
    assert!(!build(&project).succeeds().stdout.contains("Building"));
}

#[test]
fn the_cargo_example_builds_once_and_again_after_a_header_changes() {
    let project = Project::new();
    project.copy("examples/kernels", "kernels");
    let cargo = project.cargo_example("cargo", "app");
    let cargo = || cargo(&["run"]);
    let first = cargo()
        .succeeds()
        .says("scale_half_buffer of 219 variants")
        .says("storageBuffer16BitAccess");
    assert_eq!(
        first.stderr.matches("Compiling").count(),
        2,
        "the helper brings no other crate:\n{}",
        first.stderr
    );
    assert!(!cargo().succeeds().stderr.contains("Compiling"));
    project.write(
        "kernels/indexing.glslh",
        project
            .read("kernels/indexing.glslh")
            .replace("index % size.x", "index & 7"),
    );
    assert_ne!(cargo().succeeds().stdout, first.stdout);
    project.write("kernels/new.glsl", shader("broken;"));
    cargo().exits(101).says("new.glsl:5");
}

#[test]
fn the_ash_example_stays_right_when_members_move_and_stops_compiling_when_they_change() {
    let project = Project::new();
    project.copy("examples/ash/shaders", "app/shaders");
    let cargo = project.cargo_example("ash", "app");
    let edit = |from, to| project.edit("app/shaders/advance.comp", from, to);
    let right = "at [10.0, 1.0, 7.0] after 8 steps\nat [20.0, 1.0, 7.0] after 8 steps\n";
    assert_eq!(cargo(&["run"]).succeeds().stdout, right);
    cargo(&["clippy", "--all-targets", "--", "-D", "warnings"]).succeeds();

    edit(
        "  vec3 position;\n  vec3 velocity;\n  uint steps;",
        "  uint steps;\n  vec3 velocity;\n  vec3 position;",
    );
    edit(
        "  uint count;\n  mat3 turn;\n  float seconds;",
        "  float seconds;\n  uint count;\n  mat3 turn;",
    );
    edit("binding = 0", "binding = 3");
    assert_eq!(cargo(&["run"]).succeeds().stdout, right);

    edit("mat3 turn", "layout(row_major) mat3 turn");
    cargo(&["run"]).exits(101).says("no field `columns`");
}
