//! EPD files and lists of FENs: a position on each line, perhaps with operations.

use anyhow::{Context, Result, ensure};

use crate::game::{Position, Rules, Square};

/// A position with its operations, such as `bm Nf6+; id "first";`.
pub(crate) struct EpdLine {
    /// The line's number, from 1.
    pub line: usize,
    pub position: Position,
    operations: Vec<(String, String)>,
}

impl EpdLine {
    /// The operands, without quotes, of each operation with that opcode.
    pub fn all_operands(&self, opcode: &str) -> impl Iterator<Item = &str> {
        self.operations.iter().filter(move |(name, _)| name == opcode).map(|(_, operands)| operands.as_str())
    }

    /// The operands of an operation that can have only one value.
    pub fn operands(&self, opcode: &str) -> Result<Option<&str>> {
        let mut all = self.all_operands(opcode);
        let first = all.next();
        ensure!(all.all(|other| Some(other) == first), "`{opcode}` is given twice, with different values");
        Ok(first)
    }
}

/// Every position of a text. Errors name the line but not the file.
pub(crate) fn read_epd(text: &str, rules: Rules) -> impl Iterator<Item = Result<EpdLine>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    lines.filter_map(move |(text, line)| {
        let text =
            text.trim_matches(|letter: char| letter.is_whitespace() || "\u{feff}\u{1a}".contains(letter));
        let is_comment = text.is_empty() || text.starts_with(['#', ';', '%']) || text.starts_with("//");
        (!is_comment).then(|| read_line(text, line, rules).with_context(|| format!("line {line}")))
    })
}

fn read_line(text: &str, line: usize, rules: Rules) -> Result<EpdLine> {
    let mut clauses = clauses(text)?.into_iter();
    let first = clauses.next().unwrap_or_default();
    let words: Vec<&str> = first.split_whitespace().collect();
    let is_field = |word: &&&str| {
        word.chars().all(|letter| "KQkq-".contains(letter) || letter.is_ascii_digit())
            || Square::parse(word).is_some()
    };
    let (fen, operation) =
        words.split_at(words.len().min(2) + words.iter().skip(2).take_while(is_field).count());
    let operation = operation.join(" ");
    let split = |clause: &str| {
        let (opcode, operands) = clause.trim().split_once(char::is_whitespace)?;
        Some((opcode.to_lowercase(), operands.trim().trim_matches('"').replace(char::is_control, " ")))
    };
    let operations = split(&operation).into_iter().chain(clauses.filter_map(split)).collect();
    let mut read = EpdLine { line, position: Position::from_fen(rules, &fen.join(" "))?, operations };
    let counters = [read.operands("hmvc")?, read.operands("fmvn")?];
    if counters != [None; 2] && fen.len() <= 4 {
        let [quiet, number] = counters.map(|counter| counter.unwrap_or("0"));
        read.position = Position::from_fen(rules, &format!("{} {quiet} {number}", fen.join(" ")))?;
    }
    Ok(read)
}

/// The parts between semicolons that stand outside quotes.
fn clauses(text: &str) -> Result<Vec<&str>> {
    let mut quoted = false;
    let parts = text.split(|letter| {
        quoted ^= letter == '"';
        letter == ';' && !quoted
    });
    let parts = parts.collect();
    ensure!(!quoted, "a quotation mark is never closed");
    Ok(parts)
}
