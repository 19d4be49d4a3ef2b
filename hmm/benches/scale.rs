//! Time, memory and accuracy at great lengths, over 8 states.
//!
//! ```text
//! cargo bench --bench scale -- [JOB...] [STEPS] [gaussian] [left-to-right]
//! ```
//!
//! The jobs are `score`, `train`, `viterbi`, `accuracy` and `short`, and all of them by default.
//! There are 1e7 steps by default. Memory is read from `/proc`, so it is reported only on Linux.

use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use hmm::emission::{Convert, Observation};
use hmm::number::{Real, Semiring};
use hmm::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const JOBS: [&str; 5] = ["score", "train", "viterbi", "accuracy", "short"];
const STATES: usize = 8;

/// Each state favours the value of its own index.
struct Workload<E: Emission<Observation: Sized>> {
    emissions: Vec<E>,
    values: [E::Observation; STATES],
    left_to_right: bool,
}

impl<X, E> Workload<E>
where
    X: Observation + Copy + PartialEq,
    E: Emission<Number = f64, Observation = X> + Convert<Interval>,
{
    fn model(&self, weight: impl Fn(usize, usize) -> f64) -> Result<Hmm<E>> {
        let row = |from| hmm::normalise((0..STATES).map(|to| weight(from, to)).collect());
        let rows = (0..STATES).map(row).collect::<hmm::Result<_>>()?;
        let start = hmm::normalise((1..=STATES).map(|weight| weight as f64).collect())?;
        Ok(Hmm::from_rows(start, rows, self.emissions.clone())?)
    }

    /// Values that mostly follow a state, which moves every 50 steps or so.
    fn data(&self, steps: usize) -> Vec<X> {
        let (mut random, mut state) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        let value = |_| {
            let (chance, any) = (random.random_range(0..100), random.random_range(0..STATES));
            state = if chance < 2 { any } else { state };
            self.values[if chance < 40 { any } else { state }]
        };
        (0..steps).map(value).collect()
    }

    fn run(&self, job: &str, steps: usize) -> Result {
        let model = self.model(|from, to| match self.left_to_right {
            _ if from == to => 1.0,
            true => 0.01 * f64::from(to == from + 1),
            false => 0.003,
        })?;
        let data = self.data(steps);
        let update = BaumWelch::new().iterations(1);
        match job {
            "score" => measure(job, steps, || Ok(model.log_likelihood(&data)?)),
            "train" => measure(job, steps, || Ok(update.fit(&model, &[&data])?.log_likelihood())),
            "viterbi" => measure(job, steps, || Ok(model.viterbi(&data)?.log_probability())),
            "accuracy" => self.accuracy(&data),
            _ => [(10_000, 10_000), (1_000_000, 10_000), (1_000_000, 1_000_000)]
                .into_iter()
                .try_for_each(|sizes| short(&model, &data, sizes)),
        }
    }

    /// Two chains have a likelihood that depends only on how often each value occurs.
    fn accuracy(&self, data: &[X]) -> Result {
        let count = |value: &X| data.iter().filter(|own| *own == value).count();
        let counts = self.values.each_ref().map(|value| <Interval>::from_f64(count(value) as f64));
        let forgetful = self.model(|_, to| (to + 1) as f64)?;
        let still = self.model(|from, to| f64::from(from == to))?;
        let big = forgetful.convert::<Interval>();
        // The logarithm of the product of `factor` over the data.
        let over_data = |factor: &dyn Fn(&X) -> hmm::Result<Interval>| {
            self.values
                .iter()
                .zip(&counts)
                .try_fold(<Interval>::from_f64(0.0), |sum, (x, count)| {
                    Ok::<_, hmm::Error>(sum.plus(&factor(x)?.ln().times(count)))
                })
        };

        let independent = over_data(&|x| big.likelihood(&[*x]))?;
        let mut mixture = <Interval>::from_f64(0.0);
        for state in big.states() {
            let density = over_data(&|x| big.emission(state).density(x)?.value())?.exp()?;
            mixture.add_product(&big.start(state), &density);
        }
        for (name, model, truth) in
            [("mixes at once", forgetful, independent), ("never mixes", still, mixture.ln())]
        {
            let error = truth.relative_error_of(model.log_likelihood(data)?);
            println!(
                "accuracy {:>10} steps  relative error {error:.1e} on a chain that {name}",
                data.len()
            );
            if error.is_nan() || error > 1e-12 {
                return Err("that is past 1e-12".into());
            }
        }
        Ok(())
    }
}

/// The best of five runs on `count` sequences of 5 to 15 steps, `at_once` in each call.
///
/// Ten thousand stay in cache between runs and a million do not, whatever the size of the calls.
fn short<X: Observation + Copy, E>(
    model: &Hmm<E>,
    data: &[X],
    (count, at_once): (usize, usize),
) -> Result
where
    E: Emission<Number = f64, Observation = X>,
{
    let mut source = data.iter().copied().cycle();
    let batch: Vec<Vec<X>> =
        (0..count).map(|index| source.by_ref().take(5 + index % 11).collect()).collect();
    let steps: usize = batch.iter().map(Vec::len).sum();
    let best = |job: &dyn Fn() -> bool| {
        let once = |_| {
            let clock = Instant::now();
            assert!(black_box(job()));
            clock.elapsed().as_secs_f64() * 1e9 / steps as f64
        };
        (0..5).map(once).fold(f64::INFINITY, f64::min)
    };
    let calls = || batch.chunks(at_once);
    let paths = || calls().map(|part| model.viterbi_each(part)).collect::<Vec<_>>();
    let scores = || calls().map(|part| model.log_likelihood_each(part)).collect::<Vec<_>>();
    println!(
        "short    {count:>10} sequences, {at_once:>7} a call  ns a step: score {:.1}, train {:.1}, viterbi {:.1}",
        best(&|| scores().iter().flatten().all(|score| score.is_ok())),
        best(&|| calls().all(|part| BaumWelch::new().iterations(1).fit(model, part).is_ok())),
        best(&|| paths().iter().flatten().all(|path| path.is_ok())),
    );
    Ok(())
}

/// A line of `/proc/self/status`, in MB.
fn megabytes(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn measure(job: &str, steps: usize, run: impl FnOnce() -> Result<f64>) -> Result {
    let (before, clock) = (megabytes("VmRSS:"), Instant::now());
    let (result, seconds) = (run()?, clock.elapsed().as_secs_f64());
    let peak = megabytes("VmHWM:").zip(before).map(|(peak, before)| peak - before);
    let peak = peak.map_or("unknown".into(), |peak| format!("{peak:.1}"));
    println!(
        "{job:<8} {steps:>10} steps  {seconds:7.3} s  {peak:>7} MB beyond the data  result {result:.3}"
    );
    Ok(())
}

fn main() -> Result {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let (mut jobs, options): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|word| JOBS.contains(word));
    if jobs.len() != 1 {
        if jobs.is_empty() {
            jobs.extend(JOBS);
        }
        // A process has only one peak of memory, so each job gets its own.
        for job in jobs {
            if !Command::new(std::env::current_exe()?).arg(job).args(&options).status()?.success() {
                return Err(format!("{job} failed").into());
            }
        }
        return Ok(());
    }

    let (mut steps, mut gaussian, mut left_to_right) = (1e7, false, false);
    for option in options {
        match option {
            "gaussian" => gaussian = true,
            "left-to-right" => left_to_right = true,
            _ => {
                steps =
                    option.parse().map_err(|_| format!("{option} is no job, length or option"))?
            }
        }
    }
    if gaussian {
        let values = std::array::from_fn(|state| state as f64 * 1.1);
        let emissions =
            values.iter().map(|&mean| Gaussian::new(mean, 2.0)).collect::<hmm::Result<_>>()?;
        return Workload { emissions, values, left_to_right }.run(jobs[0], steps as usize);
    }
    let row = |state| (0..STATES).map(|symbol| if symbol == state { 0.65 } else { 0.05 }).collect();
    let emissions =
        (0..STATES).map(|state| Categorical::new(row(state))).collect::<hmm::Result<_>>()?;
    let values = std::array::from_fn(|symbol| symbol);
    Workload { emissions, values, left_to_right }.run(jobs[0], steps as usize)
}
