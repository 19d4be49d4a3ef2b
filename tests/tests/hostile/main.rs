//! `f64` on hard input, on every instruction set that the machine can run.
//!
//! The seeded tests read two variables. `HMM_CASES` is the number of cases, and `HMM_SEED` the
//! first seed. A failure prints the values that repeat it. `HMM_STRETCH` multiplies the length of
//! the long directed cases, and `HMM_SHOWN` is how many failures to print. The long run is
//!
//! ```text
//! HMM_CASES=1000000 cargo test --release -p hmm-tests --test hostile every_size -- --nocapture
//! ```

mod answers;
mod cases;
mod chain;
mod directed;
mod faint;
mod families;
mod figure;
mod judge;
#[cfg(target_os = "linux")]
mod memory;
mod oracle;
mod random;
mod scene;
mod seeded;
mod sequences;
mod trial;
mod vast;
