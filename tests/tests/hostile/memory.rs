//! Jobs within the stated limits, where the memory runs out first.

use std::process::Command;

use hmm::prelude::*;
use hmm::{ErrorKind, Result};

use crate::seeded::variable;

const STEPS: usize = 300_000;

/// The memory that is left for a job, in MiB. Each job is refused with the first.
const SPARE: [usize; 6] = [1, 3, 8, 14, 30, 200];

struct Data {
    model: Hmm<Gaussian>,
    long: Vec<f64>,
    matrices: Vec<[[f64; 2]; 2]>,
    ring: Hmm<Gaussian>,
    grid: Hmm<Gaussian>,
    words: Hmm<Categorical>,
}

/// A chain in which each state stays, or moves on by one of these strides.
fn lattice(states: usize, strides: &[usize]) -> Hmm<Gaussian> {
    let (mut builder, share) = (Hmm::builder().start(0, 1.0), 1.0 / (1 + strides.len()) as f64);
    for state in 0..states {
        builder = builder.state(state.to_string(), Gaussian::new(0.0, 1.0).unwrap());
        for stride in [&[0], strides].concat() {
            builder = builder.transition(state, (state + stride) % states, share);
        }
    }
    builder.build().unwrap()
}

type Job = fn(&Data) -> Result<()>;

const JOBS: &[(&str, Job)] = &[
    ("forward", |own| own.model.forward(&own.long).map(drop)),
    ("backward", |own| own.model.backward(&own.long).map(drop)),
    ("viterbi_trellis", |own| own.model.viterbi_trellis(&own.long).map(drop)),
    ("transition_posteriors", |own| own.model.transition_posteriors(&own.long).map(drop)),
    ("posteriors", |own| own.model.posteriors(&own.long).map(drop)),
    ("viterbi", |own| own.model.viterbi(&own.long).map(drop)),
    ("fit", |own| BaumWelch::new().iterations(1).fit(&own.model, &[&own.long]).map(drop)),
    ("fit to many", |own| {
        BaumWelch::new().iterations(1).fit(&own.model, own.long.as_chunks::<2>().0).map(drop)
    }),
    ("posterior_path", |own| own.model.posterior_path(&own.long).map(drop)),
    ("best_paths", |own| own.model.best_paths(&own.long, 4).map(drop)),
    ("many best_paths", |own| own.model.best_paths(&own.long[..30], 30_000).map(drop)),
    ("sample_paths", |own| own.model.sample_paths(&own.long, 4, 1).map(drop)),
    ("many sample_paths", |own| own.model.sample_paths(&own.long[..3], 100_000, 1).map(drop)),
    ("residuals", |own| own.model.residuals(&own.long).map(drop)),
    ("forecasts", |own| own.model.filter().forecasts(100_000).map(drop)),
    ("sample", |own| own.model.sample(STEPS, 1).map(drop)),
    ("sample_each", |own| own.model.sample_each(100_000, 2, 1).map(drop)),
    ("smoother", |own| {
        let mut smoother = own.model.smoother(STEPS)?;
        own.long.iter().try_for_each(|&x| smoother.push(x).map(drop))?;
        smoother.finish().map(drop)
    }),
    ("online_viterbi", |own| {
        let rows = vec![vec![1.0, 0.0], vec![0.0, 1.0]];
        let islands = Hmm::from_rows(vec![0.5; 2], rows, own.model.emissions().to_vec())?;
        let mut decoder = islands.online_viterbi();
        own.long.iter().try_for_each(|&x| decoder.push(x).map(drop))?;
        decoder.finish().map(drop)
    }),
    ("varying posteriors", |own| {
        let steps = &own.long[..own.matrices.len() + 1];
        own.model.with_step_matrices().posteriors(steps, &own.matrices).map(drop)
    }),
    ("many states", |own| own.ring.log_likelihood(&own.long[..100]).map(drop)),
    ("many states in lanes", |own| {
        own.ring.viterbi_each(&[&own.long[..30]; 8]).remove(0).map(drop)
    }),
    ("many symbols", |own| {
        BaumWelch::new().iterations(1).fit(&own.words, &[[5, 99_999]]).map(drop)
    }),
    ("stationary_distribution", |own| own.grid.stationary_distribution().map(drop)),
    ("exact forward", |own| own.model.convert::<Exact>().forward(&own.long[..700]).map(drop)),
    ("exact posteriors", |own| own.model.convert::<Exact>().posteriors(&own.long[..400]).map(drop)),
    ("interval forward", |own| {
        own.model.convert::<Interval>().forward(&own.long[..9000]).map(drop)
    }),
];

/// Takes all the address space but `spare` MiB, and touches none of it.
fn ballast(spare: usize) -> Vec<Vec<u8>> {
    let mut blocks = Vec::with_capacity(4096);
    let block = || {
        let mut block = Vec::new();
        block.try_reserve_exact(1 << 20).ok().map(|()| block)
    };
    blocks.extend(std::iter::from_fn(block).take(4096));
    assert!(blocks.len() < 4096, "run this under `ulimit -v`");
    blocks.truncate(blocks.len() - spare);
    blocks
}

#[test]
#[ignore = "the next test runs it, under a limit"]
fn one_job() {
    let Some((_, job)) = JOBS.get(variable("HMM_JOB", usize::MAX)) else { return };
    let (rows, emissions) =
        ([[0.9, 0.1], [0.2, 0.8]], [0.0, 2.0].map(|x| Gaussian::new(x, 1.0).unwrap()));
    let model = Hmm::from_rows(vec![0.5; 2], rows.map(Vec::from).into(), emissions.into()).unwrap();
    let long: Vec<f64> = (0..STEPS).map(|t| (t as f64).sin() + 1.0).collect();
    let words = vec![Categorical::new(vec![1e-5; 100_000]).unwrap(); 2];
    let words = Hmm::from_rows(vec![0.5; 2], rows.map(Vec::from).into(), words).unwrap();
    let (ring, grid) = (lattice(5000, &[1]), lattice(3600, &[1, 60, 3540, 3599]));
    let data = Data { model, long, matrices: vec![rows; STEPS / 10], ring, grid, words };
    // The threads need their stacks.
    rayon::broadcast(|_| ());
    let ballast = ballast(variable("HMM_SPARE", 0));
    let outcome = job(&data);
    drop(std::hint::black_box(ballast));
    if let Err(error) = outcome {
        assert!(
            error.kind() == ErrorKind::Limit && error.to_string().contains("is available; "),
            "{error}"
        );
        println!("refused");
    }
}

#[test]
fn a_job_is_done_or_refused_and_never_aborts() {
    let run = |job: usize, spare: usize| {
        let script = "ulimit -v 1000000 && exec \"$0\" memory::one_job --ignored --nocapture";
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(std::env::current_exe().unwrap());
        shell.env("HMM_JOB", job.to_string()).env("HMM_SPARE", spare.to_string());
        // Otherwise glibc sets 64 MiB aside for each thread.
        shell.env("MALLOC_ARENA_MAX", "1").env("RAYON_NUM_THREADS", "2");
        let output = shell.env("RUST_BACKTRACE", "0").output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout).contains("refused")),
            false => Err(text(&output.stderr)),
        }
    };
    let mut failures = Vec::new();
    for (job, (name, _)) in JOBS.iter().enumerate() {
        let outcomes = SPARE.map(|spare| run(job, spare));
        for (spare, outcome) in SPARE.iter().zip(&outcomes) {
            failures.extend(
                outcome.as_ref().err().map(|text| format!("{name} in {spare} MiB: {text}")),
            );
        }
        if outcomes[0] == Ok(false) || outcomes[SPARE.len() - 1] == Ok(true) {
            failures.push(format!("{name} is done in the least memory, or refused in the most"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "the next test runs it, under a limit"]
fn one_long_score() {
    let emissions = vec![Gaussian::new(0.0, 1.0).unwrap(); 2];
    let model = Hmm::from_rows(vec![0.5; 2], vec![vec![0.5; 2]; 2], emissions).unwrap();
    let truth = -100_000.0 * std::f64::consts::TAU.ln();
    hmm_tests::assert_close(model.log_likelihood(&vec![0.0; 200_000]).unwrap(), truth, 1e-12);
}

#[test]
fn without_room_for_threads_the_caller_does_the_work() {
    let script = "ulimit -v 150000 && exec \"$0\" memory::one_long_score --ignored";
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).arg(std::env::current_exe().unwrap());
    let output =
        shell.env("RAYON_NUM_THREADS", "200").env("MALLOC_ARENA_MAX", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}
