//! The small working projects that `spvkiln init` writes.

use crate::support::spelling::spelt;

spelt! {
    /// A build system that a new project can use.
    BuildSystem { Bazel = "bazel", Cmake = "cmake", Nix = "nix" }
}

spelt! {
    /// A service that can run a project's job.
    CiService { Github = "github", Gitlab = "gitlab" }
}

/// A path within the project, and the file's text.
type File = (&'static str, &'static str);

/// The flake template is one of the projects, and all have its shaders.
const SHADERS: [File; 3] = [
    (
        "shaders/scale.glsl",
        include_str!("../../../../examples/nix/shaders/scale.glsl"),
    ),
    (
        "shaders/scale.test.yaml",
        include_str!("../../../../examples/nix/shaders/scale.test.yaml"),
    ),
    (
        "shaders/scale.yaml",
        include_str!("../../../../examples/nix/shaders/scale.yaml"),
    ),
];
const PROGRAM: File = ("list_shaders.c", include_str!("list_shaders.c"));

impl BuildSystem {
    /// Every file of the project, by its path.
    pub fn files(self) -> Vec<(&'static str, String)> {
        let own: &[File] = match self {
            Self::Bazel => &[
                (".bazelrc", include_str!("bazelrc.in")),
                ("BUILD.bazel", include_str!("BUILD.bazel.in")),
                ("MODULE.bazel", include_str!("MODULE.bazel.in")),
                ("WORKSPACE", include_str!("WORKSPACE.in")),
                (
                    "WORKSPACE.bzlmod",
                    "# Keeps Bazel 7 from reading WORKSPACE as well as MODULE.bazel.\n",
                ),
                PROGRAM,
            ],
            Self::Cmake => &[
                ("CMakeLists.txt", include_str!("CMakeLists.txt.in")),
                PROGRAM,
            ],
            Self::Nix => &[(
                "flake.nix",
                include_str!("../../../../examples/nix/flake.nix"),
            )],
        };
        let filled =
            |&(path, text): &File| (path, text.replace("@VERSION@", env!("CARGO_PKG_VERSION")));
        own.iter().chain(&SHADERS).map(filled).collect()
    }

    /// The job that gates the project's pull requests.
    pub fn job(self, service: CiService) -> (&'static str, String) {
        let text = match (self, service) {
            (Self::Bazel, CiService::Github) => include_str!("bazel.github.yml"),
            (Self::Bazel, CiService::Gitlab) => include_str!("bazel.gitlab.yml"),
            (Self::Nix, CiService::Github) => include_str!("nix.github.yml"),
            (Self::Nix, CiService::Gitlab) => include_str!("nix.gitlab.yml"),
            (Self::Cmake, CiService::Github) => include_str!("cmake.github.yml"),
            (Self::Cmake, CiService::Gitlab) => include_str!("cmake.gitlab.yml"),
        };
        let path = match service {
            CiService::Github => ".github/workflows/shaders.yml",
            CiService::Gitlab => ".gitlab-ci.yml",
        };
        (path, text.to_owned())
    }

    /// How to build and test the new project.
    pub fn next_steps(self) -> &'static str {
        match self {
            Self::Bazel => {
                "In MODULE.bazel (or WORKSPACE), set `path` to a checkout of spvkiln. Then:\n  \
                 bazel run //:list_shaders\n  bazel test //..."
            }
            Self::Cmake => {
                "With PREFIX the unpacked release archive (or -Dspvkiln_DIR=CHECKOUT/cmake in its place):\n  \
                 cmake -B build -DCMAKE_PREFIX_PATH=PREFIX\n  cmake --build build\n  ctest --test-dir build"
            }
            Self::Nix => {
                "With URL that of spvkiln's repository or of a checkout:\n  \
                 nix registry add spvkiln URL\n  nix build\n  nix flake check"
            }
        }
    }
}
