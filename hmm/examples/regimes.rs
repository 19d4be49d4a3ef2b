//! Finds Gaussian regimes in one column of a CSV file.
//!
//!     cargo run --release --example regimes -- FILE COLUMN [--states K] [--seed S] [--svg OUT]
//!
//! A row names the columns, which commas, semicolons or tabs divide; with semicolons, numbers may
//! have decimal commas. An empty cell, or `NA`, is a missing value.
//! Without `--states`
//! it tries 1 to 6 regimes, and keeps the number with the lowest BIC.

use std::error::Error;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, iter};

use encoding_rs_io::DecodeReaderBytesBuilder;
use hmm::prelude::*;
use hmm::report::Table;
use lexopt::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: regimes FILE COLUMN [--states K] [--seed S] [--svg OUT]";
const MOST_STATES: usize = 6;
/// How spreadsheets, R, pandas and databases write a missing value.
const MISSING: [&str; 6] = ["", "NA", "N/A", "#N/A", "NaN", "null"];
const FORMAT: &str = "to be sure of how it is read, save the file as UTF-8 text with commas between \
                      its columns, their names in the first row, and no title above";

struct Options {
    file: PathBuf,
    column: String,
    states: Option<usize>,
    seed: u64,
    svg: Option<PathBuf>,
}

fn main() -> ExitCode {
    let options = options().map_err(|error| format!("{error}\n{USAGE}").into());
    let Err(error) = options.and_then(|options| run(&options)) else { return ExitCode::SUCCESS };
    // A reader such as `head` may stop early.
    if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn options() -> Result<Options> {
    let (mut parser, mut words) = (lexopt::Parser::from_env(), Vec::new());
    let (mut states, mut seed, mut svg) = (None, 0, None);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("states") => states = Some(parser.value()?.parse()?),
            Long("seed") => seed = parser.value()?.parse()?,
            Long("svg") => svg = Some(parser.value()?.into()),
            Long("help") | Short('h') => {
                println!("{USAGE}");
                std::process::exit(0);
            }
            Value(word) => words.push(word),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let [file, column] = words.try_into().map_err(|_| "give a file and the name of a column")?;
    Ok(Options { file: file.into(), column: column.string()?, states, seed, svg })
}

fn run(options: &Options) -> Result<()> {
    let read = || column(fs::File::open(&options.file)?, &options.column);
    let values = read().map_err(|error| format!("{}: {error}", options.file.display()))?;
    let counts = options.states.map_or(1..=MOST_STATES, |count| count..=count);
    let sweep = Learner::new().seed(options.seed).sweep::<Gaussian>(counts, &[&values])?;
    let fit = &sweep.best().fit;
    let path = fit.model.viterbi(&values)?;

    if let Some(file) = &options.svg {
        let data = fit.model.plot_states(&values, &path.states)?.title(&options.column);
        let svg = data.above(fit.model.posteriors(&values)?.plot()).to_svg();
        fs::write(file, svg).map_err(|error| format!("{}: {error}", file.display()))?;
    }
    if fit.stop != Stop::Converged || !fit.floored.is_empty() {
        eprintln!("note: {fit}");
    }
    if options.states.is_none() && fit.model.state_count() == MOST_STATES {
        eprintln!("warning: {MOST_STATES} regimes are the most tried; ask for more with --states");
    }

    let mut out = io::stdout().lock();
    let missing = values.iter().filter(|value| value.is_none()).count();
    writeln!(out, "{} steps, {missing} missing\n", values.len())?;
    if options.states.is_none() {
        writeln!(out, "{sweep}\n")?;
    }
    writeln!(out, "{}\n\nlog-likelihood: {:.6}\n", fit.model, fit.log_likelihood())?;
    let segments = path.segments().map(|run| [run.state, run.start, run.end].map(Into::into));
    writeln!(out, "segments (steps count from 0, and the end is not included)")?;
    Ok(writeln!(out, "{}", Table::new(["state", "start", "end"]).rows(segments))?)
}

/// The values under a heading. Empty rows at the end of the file are not steps.
fn column(file: impl Read, name: &str) -> Result<Vec<Option<f64>>> {
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let dialect = csv_nose::Sniffer::new().sniff_bytes(text.as_bytes())?.dialect;
    let (delimiter, title) = (dialect.delimiter, dialect.header.num_preamble_rows);
    let below = |lines: usize| text.splitn(lines + 1, '\n').last().unwrap_or_default();
    let named = |lines| -> Result<_> {
        let headings = reader(below(lines), delimiter).headers()?.clone();
        Ok((lines, position(&headings, name)?, headings))
    };
    // Names that begin with `#` look like the last line of a title.
    let (preamble, index, headings) =
        named(title).or_else(|error| named(title.saturating_sub(1)).map_err(|_| error))?;
    let text = below(preamble);
    // With one column an empty cell is a blank line, which the reader would skip.
    let text = if headings.len() == 1 { &quote_blank_lines(text) } else { text };
    let (mut values, mut steps) = (Vec::new(), 0);
    for (row, record) in iter::zip(preamble + 2.., reader(text, delimiter).records()) {
        let record = record?;
        let is_empty = record.iter().all(str::is_empty);
        if record.len() != headings.len() {
            if is_empty {
                continue;
            }
            let (cells, columns) = (record.len(), headings.len());
            return Err(
                format!("row {row} has {cells} cells for {columns} columns; {FORMAT}").into()
            );
        }
        values.push(
            number(&record[index], delimiter).map_err(|error| format!("row {row}: {error}"))?,
        );
        steps = if is_empty { steps } else { values.len() };
    }
    values.truncate(steps);
    Ok(values)
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn quote_blank_lines(text: &str) -> String {
    let lines = text.trim_start().lines().map(|line| if line.is_empty() { "\"\"" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

fn position(headings: &csv::StringRecord, name: &str) -> Result<usize> {
    let is_spelt_so = headings.iter().any(|heading| heading == name);
    let fits =
        |text: &str| if is_spelt_so { text == name } else { text.eq_ignore_ascii_case(name) };
    let found: Vec<_> = (0..headings.len()).filter(|&index| fits(&headings[index])).collect();
    match found[..] {
        [index] => Ok(index),
        [] => {
            let known: Vec<_> = headings.iter().collect();
            Err(format!("no column is called {name:?}, only {known:?}; {FORMAT}").into())
        }
        _ => Err(format!("{} columns are called {name:?}; rename the others", found.len()).into()),
    }
}

fn number(cell: &str, delimiter: u8) -> Result<Option<f64>> {
    if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)) {
        return Ok(None);
    }
    // Elsewhere a comma could as well divide thousands.
    let digits = if delimiter == b';' { &cell.replace(',', ".") } else { cell };
    let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
    let remedy = "write it like -1234.5, or leave the cell empty";
    Ok(Some(value.ok_or_else(|| format!("{cell:?} is not a finite number; {remedy}"))?))
}

#[test]
fn empty_cells_are_missing_however_the_file_was_saved() {
    for text in [
        "day,x\n1,1.5\n2,\n3,-2\n",
        "\u{feff}x,day\r\n1.5,1\r\nNA,2\r\n-2,3\r\n,\r\n\r\n",
        "\"a, b\", x \n\"1,2\", 1.5\n,\n3,\"-2e0\"",
        "DAY,X\n1,1.5\n  \n2,\n\n3,-2\n",
        "x\n1.5\n\n-2\n\n",
        "day;x\n1;1,5\n2;\n3;-2\n",
        "#day,x\n1,1.5\n2,\n3,-2\n",
        "day\tx\n1\t1.5\n2\tNA\n3\t-2\n",
        "Readings of March\nday,x\n1,1.5\n2,\n3,-2\n",
        "Readings of March\n\nday,x\n1,1.5\n2,\n3,-2\n",
        "\u{feff}x\r\n1.5\r\n\r\n-2\r\n",
    ] {
        assert_eq!(
            column(text.as_bytes(), "x").unwrap(),
            [Some(1.5), None, Some(-2.0)],
            "{text:?}"
        );
    }
}

#[test]
fn a_lone_heading_may_have_spaces() {
    let values = column(&b"wind speed (m/s)\n1.5\n-2\n3\n"[..], "wind speed (m/s)");
    assert_eq!(values.unwrap(), [Some(1.5), Some(-2.0), Some(3.0)]);
}

#[test]
fn what_could_be_misread_is_refused() {
    for (text, cause) in [
        ("day,y\n1,1.5\n", "only [\"day\", \"y\"]"),
        ("x\n1\n1,5\n", "row 3 has 2 cells"),
        ("day,x\n1,\"1,234\"\n", "row 2: \"1,234\" is not"),
        ("x\ninf\n", "row 2: \"inf\" is not"),
        ("x,x\n1,2\n", "2 columns are called"),
    ] {
        assert!(column(text.as_bytes(), "x").unwrap_err().to_string().contains(cause), "{text:?}");
    }
}
