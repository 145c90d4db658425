//! Annotating the main line of one game, with its positions searched in parallel.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::comments::{add_better_line, write_comment};
use super::evaluation::{Evaluation, line_to_the_end};
use super::judgement::{Judgement, SideSummary, WeightedLoss, volatility};
use crate::game::{Game, GameTree, Move, Side, Turn};
use crate::network::Network;
use crate::tables::Tables;

/// The plies of a better line that does not force a win.
const BETTER_LINE_PLIES: usize = 10;

pub(crate) struct Annotator<'a> {
    pub network: Network,
    pub tables: Option<Tables>,
    /// For each search; `None` suits them to the network and the rules.
    pub nodes: Option<u64>,
    pub stop: &'a AtomicBool,
    /// Called for each ply that has been searched.
    pub on_ply: &'a (dyn Fn() + Sync),
}

/// The searches around one move.
struct Searched {
    /// Only where it is not the position after the last move: at the start, and after a roll.
    before: Option<Evaluation>,
    after: Evaluation,
}

/// What a move that was not forced has cost.
struct Verdict {
    loss: f32,
    mistake: Option<(Judgement, Vec<Move>)>,
}

impl Annotator<'_> {
    /// Returns White's summary and Black's, or `None` if it was stopped, which leaves the game as it was.
    pub fn annotate(&self, tree: &mut GameTree) -> Result<Option<[SideSummary; 2]>> {
        let (nodes, turns): (Vec<usize>, Vec<Turn>) = tree.main_line().unzip();
        let Some(searched) = self.for_each_ply(&turns, |ply| self.search_around(&turns, ply))? else {
            return Ok(None);
        };
        let Some(verdicts) = self.for_each_ply(&turns, |ply| self.judge(&turns, &searched, ply))? else {
            return Ok(None);
        };
        let start = searched.first().map(|first| first.before.as_ref().unwrap_or(&first.after));
        let evaluations = start.into_iter().chain(searched.iter().map(|searched| &searched.after));
        let values: Vec<f32> = evaluations.map(|evaluation| evaluation.value_for(Side::White)).collect();
        let mut losses = [Vec::new(), Vec::new()];
        for (ply, verdict) in verdicts.into_iter().enumerate() {
            let (node, before) = (nodes[ply], &turns[ply].before);
            let weighted =
                |verdict: &Verdict| WeightedLoss { loss: verdict.loss, weight: volatility(&values, ply) };
            losses[before.mover() as usize].extend(verdict.as_ref().map(weighted));
            let mistake = verdict.and_then(|verdict| verdict.mistake);
            let named = mistake.as_ref().map(|(judgement, better)| (*judgement, before.san(better[0])));
            write_comment(&mut tree.nodes[node], &searched[ply].after, named);
            mistake.map(|(_, better)| add_better_line(tree, node, &better)).transpose()?;
        }
        let summaries = losses.map(|losses| SideSummary::new(&losses));
        for (side, summary) in Side::BOTH.into_iter().zip(summaries) {
            if let Some(accuracy) = summary.accuracy {
                tree.set_tag(&format!("{side}Accuracy"), format!("{accuracy:.1}"));
            }
        }
        Ok(Some(summaries))
    }

    /// `None` if it was stopped, since searches that were cut short cannot be trusted.
    fn for_each_ply<T: Send>(
        &self,
        turns: &[Turn],
        work: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        let unless_stopped = |ply| {
            let result = work(ply)?;
            Ok((!self.stop.load(Ordering::Relaxed)).then_some(result))
        };
        (0..turns.len()).into_par_iter().with_max_len(1).map(unless_stopped).collect()
    }

    fn search(&self, game: &Game) -> Result<Evaluation> {
        Evaluation::by_search(&self.network, self.tables.clone(), game, self.nodes, self.stop)
    }

    fn ending_or_search(&self, game: &Game) -> Result<Evaluation> {
        Evaluation::of_ending(game).map_or_else(|| self.search(game), Ok)
    }

    fn search_around(&self, turns: &[Turn], ply: usize) -> Result<Searched> {
        let (mut game, turn) = (game_before(turns, ply), turns[ply]);
        let needs_own = (ply == 0 || turn.before.roll().is_some()) && !is_forced(&turn);
        let before = needs_own.then(|| self.search(&game)).transpose()?;
        game.play_unchecked(turn.played);
        let after = if ply + 1 == turns.len() { self.ending_or_search(&game) } else { self.search(&game) }?;
        (self.on_ply)();
        Ok(Searched { before, after })
    }

    /// A move is compared with the best one for the same roll, so a bad roll costs it nothing.
    fn judge(&self, turns: &[Turn], searched: &[Searched], ply: usize) -> Result<Option<Verdict>> {
        let (turn, mover) = (turns[ply], turns[ply].before.mover());
        if is_forced(&turn) {
            return Ok(None);
        }
        let before = searched[ply].before.as_ref().unwrap_or_else(|| &searched[ply - 1].after);
        let Some(best) = &before.best else { return Ok(None) };
        let loss_from =
            |best: &Evaluation| (best.value_for(mover) - searched[ply].after.value_for(mover)).max(0.0);
        let mut loss = if best.moves[0] == turn.played { 0.0 } else { loss_from(before) };
        let game = game_before(turns, ply);
        // The search after the move sees a ply further, and may find trouble that no move avoided.
        if Judgement::of_loss(loss).is_some() && !before.is_proven {
            let mut after_best = game.clone();
            after_best.play_unchecked(best.moves[0]);
            loss = loss.min(loss_from(&self.ending_or_search(&after_best)?));
        }
        let Some(judgement) = Judgement::of_loss(loss) else {
            return Ok(Some(Verdict { loss, mistake: None }));
        };
        let mut better = line_to_the_end(&self.network, &game, best)?;
        if !before.is_proven {
            better.truncate(BETTER_LINE_PLIES);
        }
        Ok(Some(Verdict { loss, mistake: Some((judgement, better)) }))
    }
}

fn is_forced(turn: &Turn) -> bool {
    turn.played.is_pass() || turn.before.move_list().len() == 1
}

/// The game before a turn, with its roll. It holds only the turns that a repetition can reach.
fn game_before(turns: &[Turn], ply: usize) -> Game {
    let first = ply.saturating_sub(turns[ply].before.quiet_plies().into());
    let mut game = Game::from_position(turns[first].before);
    turns[first..ply].iter().for_each(|turn| game.play_unchecked(turn.played));
    // It fails if the roll has been made, or after the game's end, where no move is then judged.
    let _ = turns[ply].before.roll().map(|kind| game.roll(kind));
    game
}
