//! Runs `tests/vendors`: instructions of single vendors, against values that the cases work out.

use crate::project::Project;

#[test]
fn tensors_mixed_products_and_small_floats_give_the_values_of_their_specifications() {
    let project = Project::new();
    project.copy("tests/vendors", "src");
    project
        .spvkiln("check src --cases src --target-env vulkan1.3")
        .succeeds()
        .says("5 checked");
}
