//! A theory's findings in sentences, and the tables that the terminal and the page share.

use std::fmt;

use serde::Serialize;

use super::check::{Conclusion, GameCheck};
use super::formations::ranking::RankedFormation;
use super::results::{TheoryResults, Value};
use super::tree::Tree;
use super::verdict::sentences;
use crate::game::Side;
use crate::search::Algorithm;
use crate::study::prose::listed;
use crate::support::stats::Interval;
use crate::support::text_table::NumberFormat::{Hundredths, Percent, SignedHundredths};
use crate::support::text_table::{count, text_table};

/// The terminal shows so many mistakes of each side.
const PRINTED_MISTAKES: usize = 6;

pub(super) fn findings(results: &TheoryResults, tree: &Tree) -> Vec<String> {
    let Value { mean, by_player } = &results.value;
    let players = match by_player.len() {
        1 => "That is one player's opinion, and another seed may differ.".into(),
        _ => format!("The players give {}.", listed(&signed(by_player))),
    };
    let (value, score) = (SignedHundredths.value(*mean), Percent.value((1.0 + mean) / 2.0));
    let mut findings = vec![format!("White's expected result is {value}, a score of {score}. {players}")];
    findings.extend(sentences(tree, 0));
    findings
        .extend((!results.main_line.is_empty()).then(|| format!("The main line is {}.", results.main_line)));
    findings.extend(checks(results));
    findings.extend(formations(results));
    findings
}

pub(super) fn signed(values: &[f64]) -> Vec<String> {
    values.iter().map(|&value| SignedHundredths.value(value)).collect()
}

fn checks(results: &TheoryResults) -> Vec<String> {
    let verdicts =
        results.checks.iter().map(|check| (format!("\"{}\"", check.verdict.name()), Some(&check.games)));
    let first_moves = results.moves.iter().map(|first| (first.label(), first.games.as_ref()));
    let groups: [(&str, Vec<_>); 2] =
        [("Over the whole tree", verdicts.collect()), ("Among the first moves", first_moves.collect())];
    let sentence = |(place, checks): (&str, Vec<(String, Option<&GameCheck>)>)| {
        let clause = |(wanted, verb): (Conclusion, &str)| {
            let found = checks.iter().filter(|(_, check)| check.and_then(|it| it.conclusion) == Some(wanted));
            let names: Vec<String> = found.map(|(name, _)| name.clone()).collect();
            (!names.is_empty()).then(|| format!("{verb} {}", listed(&names)))
        };
        let kinds = [(Conclusion::Confirmed, "confirm"), (Conclusion::Contradicted, "contradict")];
        let clauses: Vec<String> = kinds.into_iter().filter_map(clause).collect();
        match clauses.len() {
            0 => format!("{place}, the games are too few to confirm or contradict a verdict."),
            _ => format!("{place}, of the verdicts the games {}.", clauses.join(", and ")),
        }
    };
    groups.into_iter().filter(|_| results.has_checks()).map(sentence).collect()
}

fn formations(results: &TheoryResults) -> Vec<String> {
    let Some(first) = results.formations.first() else { return Vec::new() };
    let (all, score) = (results.formations.len(), Percent.with_range(Some(first.score)));
    let lead = match first.ahead_of.len() {
        0 => "is not clearly better than any other".into(),
        beaten if beaten + 1 == all => "is clearly the best".into(),
        beaten => format!("is clearly better than {beaten} of the others"),
    };
    let entered = (1..).zip(&results.formations).filter(|(_, it)| it.entered).map(|(place, it)| {
        let (name, score) = (&it.name, Percent.with_range(Some(it.score)));
        format!("{name} takes place {place}, and scores {score}. {}", discovery(it))
    });
    let top = format!("The first of {all} formations, {}, scores {score}, and {lead}.", first.name);
    [top].into_iter().chain(entered).collect()
}

/// Whether the players build a formation by themselves.
pub(super) fn discovery(formation: &RankedFormation) -> String {
    match (formation.share, formation.distance) {
        (0.0, None) => "No line of the players' is quiet for long enough to compare with it.".into(),
        (0.0, Some(1)) => "The players never build it: the nearest of theirs has one piece elsewhere.".into(),
        (0.0, Some(far)) => {
            format!("The players never build it: the nearest of theirs has {far} pieces elsewhere.")
        }
        (share, _) => format!("The players build it, or nearly, in {} of their lines.", rare_share(share)),
    }
}

/// A share that must not be rounded to nothing.
pub(super) fn rare_share(share: f64) -> String {
    if share < 0.005 { "under 1%".into() } else { Percent.value(share) }
}

#[derive(Serialize)]
pub(super) struct Table {
    pub title: &'static str,
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// So many of the first columns hold words.
    word_columns: usize,
}

const GAME_COLUMNS: [&str; 4] = ["Games", "Mover's score", "Loss in the games", "Check"];

fn game_cells(check: &GameCheck) -> Vec<String> {
    let loss = Some(check.loss).filter(|loss| *loss != Interval::exact(0.0));
    let (score, loss) = (Percent.with_range(Some(check.score)), SignedHundredths.with_range(loss));
    vec![count(check.results.games()), score, loss, check.conclusion.map_or("", Conclusion::name).into()]
}

impl TheoryResults {
    fn has_checks(&self) -> bool {
        self.moves.iter().any(|first| first.games.is_some())
    }

    pub(super) fn first_moves_table(&self) -> Table {
        let rows = self.moves.iter().map(|first| {
            let (value, by_player) =
                (SignedHundredths.value(first.value.mean), signed(&first.value.by_player));
            let judged = [first.label(), first.verdict.name().into(), value, by_player.join(" ")];
            judged.into_iter().chain(first.games.iter().flat_map(game_cells)).collect()
        });
        let of_games = GAME_COLUMNS.into_iter().filter(|_| self.has_checks());
        let columns = ["Move", "Verdict", "Value", "By player"].into_iter().chain(of_games).collect();
        Table { title: "First moves", columns, rows: rows.collect(), word_columns: 1 }
    }

    pub(super) fn verdicts_table(&self) -> Table {
        let rows = self.checks.iter().map(|check| {
            let predicted = SignedHundredths.value(check.predicted_loss);
            [vec![check.verdict.name().into(), count(check.moves), predicted], game_cells(&check.games)]
                .concat()
        });
        let columns = [&["Verdict", "Moves", "Loss in the tree"][..], &GAME_COLUMNS].concat();
        Table { title: "Verdicts over the whole tree", columns, rows: rows.collect(), word_columns: 1 }
    }

    fn mistakes_table(&self, side: Side) -> Table {
        let rows =
            self.mistakes.iter().filter(|it| it.side() == side).take(PRINTED_MISTAKES).map(|it| {
                vec![it.line_text(), it.refutation_text(), it.cost.clone(), Hundredths.value(it.loss)]
            });
        Table {
            title: ["White's likeliest mistakes", "Black's likeliest mistakes"][side.index()],
            columns: vec!["Line", "Refutation", "It", "Loss"],
            rows: rows.collect(),
            word_columns: 3,
        }
    }

    fn formations_table(&self) -> Table {
        let rows = self.formations.iter().map(|it| {
            vec![
                it.name.clone(),
                Percent.value(it.share),
                it.results.to_string(),
                Percent.with_range(Some(it.score)),
            ]
        });
        Table {
            title: "Formations",
            columns: vec!["Formation", "Reached", "Results", "Score"],
            rows: rows.collect(),
            word_columns: 1,
        }
    }

    /// The budgets, on one line.
    pub(super) fn description(&self) -> String {
        let (positions, nodes, games) = (count(self.positions), count(self.nodes), count(self.games));
        let unit = if self.searches.contains(&Algorithm::AlphaBeta) { "nodes" } else { "playouts" };
        let games =
            (self.games > 0).then(|| format!(" · {games} games at {} {unit}", count(self.game_nodes)));
        format!(
            "{positions} positions at {nodes} {unit} · {} plies deep{}",
            self.depth,
            games.unwrap_or_default()
        )
    }
}

impl fmt::Display for TheoryResults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} · {}\n", self.rules, self.description())?;
        for (side, advice) in Side::BOTH.into_iter().zip([&self.advice.white, &self.advice.black]) {
            if !advice.is_empty() {
                writeln!(out, "As {side}: {}\n", advice.join(" "))?;
            }
        }
        writeln!(out, "{}\n", self.findings.join("\n"))?;
        let [white, black] = Side::BOTH.map(|side| self.mistakes_table(side));
        let tables = [white, black, self.formations_table(), self.first_moves_table(), self.verdicts_table()];
        for Table { title, columns, rows, word_columns } in
            tables.into_iter().filter(|it| !it.rows.is_empty())
        {
            writeln!(out, "{title}\n{}\n", text_table(columns, rows, |column| column < word_columns))?;
        }
        match self.book_positions {
            0 => write!(
                out,
                "The book is empty: the tree has no balanced position after {} plies.",
                self.book_plies
            ),
            positions => {
                write!(out, "The book has {positions} balanced positions after {} plies.", self.book_plies)
            }
        }
    }
}
