//! The one-call fit on a genome.
//!
//! The loop that reads a caller's steps is compiled in the caller's crate. This test reads billions,
//! and stands here since this package is optimised in every profile.

use hmm::prelude::*;

#[test]
#[ignore = "needs HMM_DATA"]
fn the_lambda_phage_reaches_its_best_known_optimum() {
    let folder = std::path::PathBuf::from(std::env::var_os("HMM_DATA").expect("set HMM_DATA"));
    let text = std::fs::read_to_string(folder.join("lambda_phage/NC_001416.fasta")).unwrap();
    let letters = text.lines().skip(1).flat_map(str::chars);
    let genome = [Vec::from_iter(letters.map(|letter| "ACGT".find(letter).unwrap()))];
    let score =
        |seed| Learner::new().seed(seed).fit::<Categorical>(2, &genome).unwrap().log_likelihood();
    let scores: Vec<f64> = (0..20).map(score).collect();
    assert!(scores.iter().filter(|&&score| score > -66678.0713).count() >= 19, "{scores:?}");
}
