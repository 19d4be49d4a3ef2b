//! The `hmm!` language: what each form means, and what each mistake says.

mod conversion;
mod enums;
mod families;
mod places;
mod rows;
mod structure;
mod structure_properties;

use hmm::prelude::*;

fn q(fraction: &str) -> Exact {
    fraction.parse().unwrap()
}

/// A model's transitions as text, a state a line, leaving out the zeros.
macro_rules! edges {
    ($model:expr, $states:ident) => {{
        let model = &$model;
        $states::ALL.map(|from| {
            let targets =
                $states::ALL.map(|to| (to.to_string(), model.transition(from, to).to_string()));
            let targets =
                targets.iter().filter(|(_, p)| p != "0").map(|(to, p)| format!("{to} {p}"));
            targets.collect::<Vec<_>>().join(", ")
        })
    }};
}
pub(crate) use edges;

/// Each case uses its model in `main`, so its expected output also shows that no error follows on.
#[test]
fn each_mistake_has_its_message() {
    trybuild::TestCases::new().compile_fail("tests/language/mistakes/*.rs");
}
