use hmm::prelude::*;
use hmm::report::Table;

use crate::models::{AWKWARD, DAYS, Diary, Word, ring, traced};
use crate::snapshot;

#[test]
fn exact_tables_show_fractions_under_the_users_names() {
    let model = Diary::<Exact>::new();
    let tables = [
        model.table(),
        model.forward(&DAYS).unwrap().table(),
        model.backward(&DAYS).unwrap().table(),
        model.viterbi_trellis(&DAYS).unwrap().table(),
        model.posteriors(&DAYS).unwrap().table(),
        model.transition_posteriors(&DAYS).unwrap().table(),
    ];
    snapshot("exact_tables", tables.map(|table| format!("{table:.2}")).join("\n\n"));
}

#[test]
fn precision_counts_decimal_places_and_never_hides_a_small_number() {
    let alpha = Diary::<f64>::new().forward(&DAYS).unwrap();
    assert_eq!(
        alpha.table().precision(2).to_csv(),
        "step,Cold,Hot\n0,0.10,0.10\n1,9.00e-3,0.06\n2,1.35e-3,0.04\n"
    );
    assert_eq!(format!("{alpha:.2}"), alpha.table().precision(2).to_string());
}

#[test]
fn a_traced_history_fits_a_terminal() {
    let fit = traced();
    let text = fit.history.to_string();
    assert!(text.lines().all(|line| line.chars().count() <= 100));
    assert_eq!(format!("{:200}", fit.history).lines().count(), 2 + 11);
    snapshot("history", format!("{}\n\n{text}\n\n{}", Word::<f64>::new(), fit.stop));
}

#[test]
fn csv_keeps_every_digit() {
    let fit = traced();
    let text = fit.history.table().to_csv();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let scores = reader.records().map(|row| row.unwrap()[1].parse::<f64>().unwrap());
    assert!(scores.eq(fit.history.iter().map(|row| row.log_likelihood)));
}

#[test]
fn any_precision_can_be_asked_for() {
    let text = Table::new(["x"]).row([0.5.into()]).precision(usize::MAX).to_csv();
    assert_eq!(text.trim_end_matches(['0', '\n']), "x\n0.5");
}

#[test]
fn names_stay_text_in_every_export() {
    let table = Table::new(["=name", "x"]).rows(AWKWARD.map(|name| [name.into(), (-1e-9).into()]));
    let text = table.to_csv();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names: Vec<_> = reader.records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(names[0], "'=1+1");
    assert_eq!(names[1..], AWKWARD[1..]);
    snapshot(
        "exports",
        format!("{table}\n\n{}\n{text}\n{}", table.to_markdown(), table.to_latex()),
    );
}

#[test]
fn a_large_sparse_model_lists_its_edges() {
    let names: Vec<_> = (0..2000).map(|state| format!("S{state}")).collect();
    let text = ring(&names).table().to_csv();
    assert_eq!(text.lines().count(), 1 + 4000);
    assert!(text.starts_with(
        "state,start,to,probability,mean,variance\nS0,1,S0,0.75,0,1\nS0,,S1,0.25,,\n"
    ));
}

#[test]
fn an_empty_sequence_prints_its_headings() {
    let gamma = Word::<f64>::new().posteriors(&[0.0; 0]).unwrap();
    assert_eq!(gamma.to_string(), "step  Onset  Middle  Tail");
}

#[test]
fn greek_names_need_no_package() {
    let text = Table::new(["α-helix", "Ωω"]).to_latex();
    assert!(text.contains(r"$\alpha$-helix & $\Omega$$\omega$") && text.is_ascii(), "{text}");
}
