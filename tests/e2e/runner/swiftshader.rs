//! A second real driver.

use super::{example, spvkiln};
use crate::project::run;

#[test]
fn the_examples_pass_and_its_saved_profile_refuses_just_what_it_skips() {
    let project = example();
    let on_swiftshader = |arguments: &str| {
        let mut command = spvkiln(&project, &format!("{arguments} --device swiftshader"));
        run(command.env(
            "VK_DRIVER_FILES",
            "/usr/lib/chromium/vk_swiftshader_icd.json",
        ))
    };
    on_swiftshader("test out --cases src --json report.json").succeeds();
    let report = project.json("report.json");
    let passed = report["results"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|result| result["status"] == "passed");
    let passed = Vec::from_iter(passed.map(|result| result["variant"].as_str().unwrap()));
    assert!(passed.len() > 100, "{}", report["summary"]);

    on_swiftshader("devices --save-profile p.json").succeeds();
    project
        .spvkiln("build src -o out --profile p.json --target-env vulkan1.1 --leave-out-misfits")
        .succeeds();
    assert_eq!(project.variant_names(), passed);
}
