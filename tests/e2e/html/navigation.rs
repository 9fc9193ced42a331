//! Addresses, the filter, the keyboard, and small screens.

use serde_json::json;

use super::{checked_library, in_browser};

#[test]
fn a_filter_a_variant_and_a_finding_have_addresses_that_survive_a_reload_and_back() {
    let seen = in_browser(
        &checked_library(),
        "const state = () => [view().location.hash, one('#filter').value, names().length, texts('dialog[open] h2').join(), all('.finding.target').length];
         type('template:k'); type('template:k TYPE=int');
         one('td a').click();
         await reload();
         const seen = [state()];
         one('dialog[open] .finding h3 a').click();
         await reload();
         seen.push(state());
         for (let step = 0; step < 3; step++) { await back(); seen.push(state()); }
         one('td a').click();
         one('dialog button').click();
         await next(one('dialog'), 'close');
         return [...seen, state()];",
    );
    let filter = "template:k TYPE=int";
    let address = "#filter=template:k+TYPE%3Dint";
    let variant = json!([
        format!("{address}&variant=k_int_0"),
        filter,
        2,
        "k_int_0: failed",
        0
    ]);
    let finding = json!([
        format!("{address}&finding=s/k.glsl:10:race"),
        filter,
        2,
        "",
        1
    ]);
    let start = json!(["", "", 10, "", 0]);
    assert_eq!(
        seen,
        json!([
            variant,
            finding,
            variant,
            [address, filter, 2, "", 0],
            start,
            start
        ])
    );
}

#[test]
fn the_terms_of_the_filter_are_exact() {
    let table: [(&str, &[&str]); 10] = [
        ("soft TYPE=int", &["soft_int"]),
        ("*soft TYPE=int", &["log_soft_int", "soft_int"]),
        ("template:soft", &["soft_int", "soft_uint"]),
        ("k_?int_*", &["k_uint_0", "k_uint_1"]),
        ("k SAFE=1 TYPE=int TYPE=float", &["k_float_1", "k_int_1"]),
        ("file:s/log_soft.glsl", &["log_soft_int", "log_soft_uint"]),
        ("kind:race TYPE=uint", &["k_uint_0"]),
        ("kind:rac", &[]),
        (
            "status:failed text:\"is read while\" name:*int_0",
            &["k_int_0", "k_uint_0"],
        ),
        ("k_int_.", &[]),
    ];
    let filters = json!(table.map(|(filter, _)| filter));
    let seen = in_browser(
        &checked_library(),
        &format!(
            "const said = ['sof', 'colour:red'].map((text) => (type(text), one('#count').textContent));
             return [{filters}.map((text) => (type(text), names())), said];"
        ),
    );
    assert_eq!(seen[0], json!(table.map(|(_, names)| names)));
    assert_eq!(
        seen[1][0],
        "Showing 0 of 10 variants. A name must match whole; try *sof*"
    );
    assert!(
        seen[1][1]
            .as_str()
            .unwrap()
            .starts_with("There is no term colour:")
    );
}

#[test]
fn counts_and_unreached_lines_follow_the_filter() {
    let seen = in_browser(
        &checked_library(),
        "const state = (text) => (type(text), [texts('#counts a'), texts('#unreached mark')]);
         const seen = [state(''), state('k TYPE=int')];
         one('#counts a').click();
         return [...seen, one('#filter').value, names()];",
    );
    let expected = json!([
        [["✗ 3 failed", "○ 7 passed, with no case"], []],
        [
            ["✗ 1 failed", "○ 1 passed, with no case"],
            [">  12 |   t_out[me] = 1;"]
        ],
        "k TYPE=int status:failed",
        ["k_int_0"],
    ]);
    assert_eq!(seen, expected);
}

#[test]
fn a_grid_is_laid_out_by_axis_and_is_one_stop_for_the_keyboard() {
    let seen = in_browser(
        &checked_library(),
        "type('k');
         one('td a').focus(); press('ArrowRight'); press('ArrowDown');
         const stops = all('td a').filter((cell) => cell.tabIndex === 0).length;
         return [texts('.template th'), texts('td a').join(''), view().document.activeElement.ariaLabel, stops];",
    );
    let heads = ["TYPE", "float", "int", "uint", "SAFE=0", "SAFE=1"];
    assert_eq!(
        seen,
        json!([heads, "✗✗✗○○○", "k_int_1: passed, with no case", 1])
    );
}

#[test]
fn the_contents_lead_to_each_section_and_the_focus_ring_stands_out_in_both_schemes() {
    let seen = in_browser(
        &checked_library(),
        "const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
           .reduce((sum, part, at) => sum + [0.2126, 0.7152, 0.0722][at] * (part / 255) ** 2.2, 0.05);
         const contrasts = [];
         for (const scheme of ['light', 'dark']) {
           frame.style.colorScheme = scheme;
           await reload();
           one('#filter').focus({focusVisible: true});
           const ring = view().getComputedStyle(one('#filter'));
           const ratio = luminance(ring.outlineColor) / luminance(view().getComputedStyle(one('nav')).backgroundColor);
           contrasts.push([ring.outlineWidth, ratio]);
         }
         frame.height = 200;
         all('nav a')[1].click();
         return [contrasts, texts('nav a'), view().document.activeElement.id, view().scrollY > 0];",
    );
    let [light, dark] = [0, 1].map(|scheme| seen[0][scheme][1].as_f64().unwrap());
    assert!(
        light < 1.0 / 4.5 && dark > 4.5 && seen[0][1][0] == "3px",
        "{seen}"
    );
    assert_eq!(seen[1], json!(["Findings (1)", "Variants (10)"]));
    assert_eq!([&seen[2], &seen[3]], [&json!("variants"), &json!(true)]);
}
