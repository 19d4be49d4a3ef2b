//! A table as Markdown, CSV or LaTeX.

use std::iter::once;

use super::{Cell, Table};
use crate::report::text::{escape, visible};

impl Table {
    /// A GitHub-flavoured Markdown table.
    pub fn to_markdown(&self) -> String {
        let mut lines = self.lines(markdown_text, |cell| cell.rounded(self.places));
        lines.insert(1, self.alignments("---:", "---").map(String::from).collect());
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    /// CSV, with every digit of each float unless a [`precision`](Self::precision) was set.
    ///
    /// A name that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn to_csv(&self) -> String {
        let lines = self.lines(csv_text, |cell| cell.full(self.places));
        let line = |cells: &Vec<String>| {
            cells.iter().map(|cell| csv_field(cell)).collect::<Vec<_>>().join(",")
        };
        lines.iter().map(|cells| line(cells) + "\n").collect()
    }

    /// A LaTeX `tabular`, which needs no package. pdfLaTeX takes names in Latin and Greek
    /// letters; other scripts need LuaLaTeX or XeLaTeX, and a font that has them.
    pub fn to_latex(&self) -> String {
        let lines = self.lines(latex_text, |cell| latex_number(&cell.rounded(self.places)));
        let mut lines = lines.iter().map(|cells| cells.join(" & ") + " \\\\\n");
        let (head, body) = (lines.next().unwrap_or_default(), lines.collect::<String>());
        let columns: String = self.alignments("r", "l").collect();
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
        )
    }

    /// The headings and then each row.
    fn lines(
        &self,
        text: fn(&str) -> String,
        number: impl Fn(&Cell) -> String,
    ) -> Vec<Vec<String>> {
        let write =
            |cell: &Cell| if cell.is_number() { number(cell) } else { text(&cell.full(None)) };
        let head = self.headings.iter().map(|heading| text(&heading.joined())).collect();
        once(head).chain(self.rows.iter().map(|row| row.iter().map(write).collect())).collect()
    }

    fn alignments<'a>(&'a self, right: &'a str, left: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.headings.len()).map(move |index| if self.is_numeric(index) { right } else { left })
    }
}

fn markdown_text(text: &str) -> String {
    let escaped = escape(text, |c| r"\`*_[]<>&|~$".contains(c).then(|| format!("\\{c}")));
    visible(&escaped.replace("\r\n", "<br>").replace('\n', "<br>"))
}

fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

fn csv_field(field: &str) -> String {
    if field.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", field.replace('"', "\"\""))
    } else {
        field.to_owned()
    }
}

fn latex_text(text: &str) -> String {
    escape(text, |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
        '\\' => Some(r"\textbackslash{}".into()),
        '~' => Some(r"\textasciitilde{}".into()),
        '^' => Some(r"\textasciicircum{}".into()),
        '<' => Some(r"\textless{}".into()),
        '>' => Some(r"\textgreater{}".into()),
        '|' => Some(r"\textbar{}".into()),
        '"' => Some(r#"\texttt{"}"#.into()),
        '→' => Some(r"$\to$".into()),
        // After the `\\` that ends a row, these would be read as its arguments.
        '[' | '*' => Some(format!("{{{c}}}")),
        '±' => Some(r"$\pm$".into()),
        '−' => Some("$-$".into()),
        _ if c.is_control() => Some(" ".into()),
        _ => greek(c).map(|command| format!("${command}$")),
    })
}

/// A Greek letter in maths mode, which is the only place where pdfLaTeX has them.
fn greek(letter: char) -> Option<&'static str> {
    const LETTERS: &str = "αβγδεζηθικλμνξοπρςστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ";
    const COMMANDS: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa
        \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega
        A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma T \Upsilon \Phi X \Psi
        \Omega";
    COMMANDS.split_whitespace().nth(LETTERS.chars().position(|own| own == letter)?)
}

fn latex_number(number: &str) -> String {
    match number.split_once('e') {
        Some((digits, power)) if !number.starts_with('[') => {
            format!("${digits} \\times 10^{{{power}}}$")
        }
        _ => format!("${}$", number.replace("inf", r"\infty")),
    }
}
