//! How often the one-call fit reaches the best known optimum, and how long it takes.
//!
//!     HMM_DATA=FOLDER RAYON_NUM_THREADS=1 cargo bench -p hmm --bench learn
//!
//! `learn_peer.py` does the same for hmmlearn. After `--`, `many` fits dozens of states instead, and
//! `unvisited` times the counting of states that the data never enter.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use hmm::prelude::*;
use hmm::report::{Cell, Table};

const SEEDS: u64 = 20;

fn row(name: &str, optimum: f64, fit: impl Fn(u64) -> hmm::Result<f64>) -> hmm::Result<[Cell; 3]> {
    let (mut reached, mut times) = (0, Vec::new());
    for seed in 0..SEEDS {
        let clock = Instant::now();
        reached += usize::from(fit(seed)? > optimum - 1e-4);
        times.push(clock.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok([name.into(), format!("{reached} of {SEEDS}").into(), times[times.len() / 2].into()])
}

/// Gaussian states that are `gap` deviations apart, and stay with probability `stay`.
fn ladder(states: usize, gap: f64, stay: f64) -> hmm::Result<Hmm<Gaussian>> {
    let leave = (1.0 - stay) / (states - 1) as f64;
    let row = |from| (0..states).map(|to| if to == from { stay } else { leave }).collect();
    let emissions = (0..states).map(|state| Gaussian::new(gap * state as f64, 1.0));
    let (start, rows) = (vec![1.0 / states as f64; states], (0..states).map(row).collect());
    Hmm::from_rows(start, rows, emissions.collect::<hmm::Result<_>>()?)
}

/// Each seed draws its own data, and succeeds within 1 nat of Baum-Welch from the truth.
fn many(states: usize, stay: f64) -> hmm::Result<[Cell; 3]> {
    let truth = ladder(states, 4.0, stay)?;
    row(&format!("{states} states that stay with {stay}"), -1.0, |seed| {
        let data = [truth.sample(10_000, seed)?.observations];
        let learned = Learner::new().seed(seed).fit::<Gaussian>(states, &data)?;
        Ok(learned.log_likelihood() - BaumWelch::new().fit(&truth, &data)?.log_likelihood())
    })
}

fn unvisited() -> hmm::Result<()> {
    let (model, mut times) = (ladder(24, 20.0, 0.9)?, [f64::INFINITY; 2]);
    let data = [24, 5].map(|visited| ladder(visited, 20.0, 0.9)?.sample(100_000, 0));
    for _ in 0..SEEDS {
        for (time, data) in times.iter_mut().zip(data.clone()) {
            let clock = Instant::now();
            model.expected_counts(&[data?.observations])?;
            *time = time.min(clock.elapsed().as_secs_f64());
        }
    }
    println!("19 of 24 states unvisited: {:.2} times as long", times[1] / times[0]);
    Ok(())
}

fn print(rows: impl IntoIterator<Item = [Cell; 3]>) {
    println!("{:.1}", Table::new(["data", "seeds that reach it", "median ms"]).rows(rows));
}

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("many") => {
            print([many(35, 0.9)?, many(50, 0.8)?]);
            return Ok(());
        }
        Some("unvisited") => return Ok(unvisited()?),
        _ => {}
    }
    let Some(folder) = std::env::var_os("HMM_DATA") else {
        println!("skipped: set HMM_DATA to the folder of earthquakes/ and lambda_phage/");
        return Ok(());
    };
    let folder = Path::new(&folder);
    let text = std::fs::read_to_string(folder.join("earthquakes/earthquakes.csv"))?;
    let counts = text.lines().skip(1).filter_map(|line| line.split(',').nth(1)).map(str::parse);
    let counts = [counts.collect::<Result<Vec<u32>, _>>()?];
    let mut reader = needletail::parse_fastx_file(folder.join("lambda_phage/NC_001416.fasta"))?;
    let letters = reader.next().ok_or("the genome has no record")??.seq().into_owned();
    let bases = letters.iter().map(|letter| b"ACGT".iter().position(|base| base == letter));
    let genome =
        [bases.collect::<Option<Vec<usize>>>().ok_or("the genome has a foreign letter")?];

    let quakes = |states, seed| {
        Ok(Learner::new().seed(seed).fit::<Poisson>(states, &counts)?.log_likelihood())
    };
    let rows = [
        row("earthquakes, 2 states", -341.878701, |seed| quakes(2, seed))?,
        row("earthquakes, 3 states", -328.527483, |seed| quakes(3, seed))?,
        row("lambda phage, 2 states", -66678.071275, |seed| {
            Ok(Learner::new().seed(seed).fit::<Categorical>(2, &genome)?.log_likelihood())
        })?,
    ];
    print(rows);
    Ok(())
}
