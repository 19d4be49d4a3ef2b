//! Splits a genome into AT-rich and GC-rich stretches.
//!
//! `cargo run --release --example genome -- FILE [UPDATES]` trains a two-state model on every
//! record of a FASTA file, plain or gzipped, until it converges or for that many updates. The
//! segments go to standard output as BED, and the fitted model to standard error.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;
use std::time::Instant;

use encoding_rs_io::DecodeReaderBytesBuilder;
use hmm::prelude::*;
use needletail::errors::{ParseError, ParseErrorKind};

hmm! {
    model Genome {
        states Region { AtRich, GcRich }
        symbols Base {
            A = 'A', C = 'C', G = 'G', T = 'T' | 'U',
            _ = 'N' | 'R' | 'Y' | 'S' | 'W' | 'K' | 'M' | 'B' | 'D' | 'H' | 'V' | 'X'
        }
        start { AtRich: 1/2, GcRich: 1/2 }
        transitions {
            AtRich => { AtRich: 0.999, GcRich: 0.001 },
            GcRich => { AtRich: 0.001, GcRich: 0.999 },
        }
        emissions {
            AtRich => { A | T: 0.3, C | G: 0.2 },
            GcRich => { A | T: 0.2, C | G: 0.3 },
        }
    }
}

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A record's name, and its bases. An ambiguity code is missing.
type Record = (String, Vec<Option<Base>>);

/// The reader's own words, and the usual reason for them.
fn explained(error: ParseError) -> String {
    let remedy = match error.kind {
        ParseErrorKind::UnknownFormat => {
            "FASTA begins with `>`, so remove whatever stands before that"
        }
        ParseErrorKind::UnexpectedEnd => {
            "the last record has no bases, or lines end in CR alone and need LF or CRLF"
        }
        _ => return error.to_string(),
    };
    format!("{error}\n{remedy}")
}

fn read_records(file: impl Read) -> Result<Vec<Record>> {
    // This heeds a byte-order mark, and passes any other file on as it is.
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
    let mut reader = needletail::parse_fastx_reader(bytes.trim_ascii_start()).map_err(explained)?;
    let mut records = Vec::new();
    while let Some(record) = reader.next() {
        let record = record.map_err(explained)?;
        let line = record.start_line_number();
        let header = String::from_utf8_lossy(record.id());
        let name = header.split_whitespace().next();
        let name =
            name.ok_or_else(|| format!("line {line}: the record has no name; put one after `>`"))?;
        let mut text = record.raw_seq().to_ascii_uppercase();
        text.retain(|byte| !byte.is_ascii_whitespace());
        let bases = Base::parse_with_missing(text).map_err(|error| {
            let position = error.step().map_or(0, |step| step + 1);
            format!("record {name} at line {line}, base {position}: {}", error.message())
        })?;
        records.push((name.to_owned(), bases));
    }
    Ok(records)
}

fn segment(file: &str, training: &BaumWelch) -> Result<()> {
    let (names, records): (Vec<_>, Vec<_>) = read_records(File::open(file)?)?.into_iter().unzip();
    let clock = Instant::now();
    let fit = training.fit(&Genome::<f64>::new(), &records)?;
    let (updates, time) = (fit.history.len() - 1, clock.elapsed());
    eprintln!("{:.6}\n", fit.model);
    eprintln!(
        "log-likelihood {:.6} after {updates} updates in {time:.1?}: {}",
        fit.log_likelihood(),
        fit.stop
    );

    let mut bed = BufWriter::new(io::stdout().lock());
    for (name, path) in names.iter().zip(fit.model.viterbi_each(&records)) {
        for run in path?.segments() {
            let region = if run.state == Region::AtRich { "AT-rich" } else { "GC-rich" };
            writeln!(bed, "{name}\t{}\t{}\t{region}", run.start, run.end)?;
        }
    }
    Ok(bed.flush()?)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let training = match (arguments.len(), arguments.get(1).map(|updates| updates.parse())) {
        (1, _) if !arguments[0].starts_with('-') => BaumWelch::new().tolerance(1e-12),
        (2, Some(Ok(updates))) => BaumWelch::new().iterations(updates),
        _ => {
            eprintln!(
                "usage: genome FILE [UPDATES], where FILE is FASTA and UPDATES a whole number"
            );
            return ExitCode::from(2);
        }
    };
    // A reader such as `head` may close the pipe once it has enough.
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match segment(&arguments[0], &training) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed) => {
            eprintln!("{}: {error}", arguments[0]);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

#[test]
fn a_file_is_read_or_its_fault_is_named() {
    let read = |text: &str| read_records(text.as_bytes()).map_err(|error| error.to_string());
    let expected = vec![("a".to_owned(), vec![Some(Base::A), None, Some(Base::G)])];
    for before in ["", "\n", "\u{feff}", "\u{feff}\r\n"] {
        assert_eq!(read(&format!("{before}>a first\r\naN\r\nG\r\n")), Ok(expected.clone()));
    }
    assert!(read("ACGT\n").unwrap_err().contains("begins with `>`"));
    assert!(read(">a\rACGT\r").unwrap_err().contains("CR alone"));
    assert!(read(">a\nACJT\n").unwrap_err().contains("record a at line 1, base 3"));
}
