//! Games as the flat columns of a shard. `docs/formats.md` describes them.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::record::Targets;
use super::{Choice, GameRecord, Ply};
use crate::game::{Kind, Move, Outcome, Position, Reason, Rules, Side};

const CHOICES: [Choice; 3] = [Choice::Random, Choice::Noise, Choice::Own];

#[derive(Default)]
pub(super) struct Columns {
    /// The different start positions, as FEN.
    pub starts: Vec<String>,

    pub numbers: Vec<u64>,
    pub generations: Vec<u32>,
    pub start_indices: Vec<u32>,
    pub lengths: Vec<u32>,
    pub results: Vec<i8>,
    pub reasons: Vec<u8>,
    pub last_rolls: Vec<u8>,

    pub moves: Vec<u16>,
    pub rolls: Vec<u8>,
    pub choices: Vec<u8>,

    /// Those of all games in turn; `None` if any game lacks its own, or they were not read.
    pub targets: Option<Targets>,
}

impl Columns {
    pub fn from_games(games: &[GameRecord]) -> Self {
        let face = |roll: Option<Kind>| roll.map_or(0, Kind::face);
        let mut columns = Self {
            targets: games.iter().all(GameRecord::has_targets).then(Targets::default),
            ..Self::default()
        };
        let mut start_indices = HashMap::new();
        for game in games {
            let index = start_indices.entry(game.start.fen()).or_insert_with_key(|start| {
                columns.starts.push(start.clone());
                columns.starts.len() as u32 - 1
            });
            columns.start_indices.push(*index);
            columns.numbers.push(game.number);
            columns.generations.push(game.generation);
            columns.lengths.push(game.plies.len() as u32);
            columns.results.push(game.outcome.value_for(Side::White) as i8);
            columns.reasons.push(game.outcome.reason as u8);
            columns.last_rolls.push(face(game.last_roll));
            columns.moves.extend(game.plies.iter().map(|ply| ply.played.code()));
            columns.rolls.extend(game.plies.iter().map(|ply| face(ply.roll)));
            columns.choices.extend(game.plies.iter().map(|ply| ply.choice as u8));
            if let Some(targets) = &mut columns.targets {
                targets.values.extend(&game.targets.values);
                targets.draws.extend(&game.targets.draws);
                targets.policy_sizes.extend(&game.targets.policy_sizes);
                targets.policies.extend(&game.targets.policies);
            }
        }
        columns
    }

    pub fn games(&self, rules: Rules) -> Result<Vec<GameRecord>> {
        let count = self.numbers.len();
        let per_game =
            [self.generations.len(), self.start_indices.len(), self.lengths.len(), self.results.len()];
        let agree = per_game == [count; 4] && [self.reasons.len(), self.last_rolls.len()] == [count; 2];
        ensure!(agree, "its columns about games differ in length");
        let starts: Vec<Position> =
            self.starts.iter().map(|fen| Position::from_fen(rules, fen)).collect::<Result<_, _>>()?;

        let (mut moves, mut rolls, mut choices) = (&self.moves[..], &self.rolls[..], &self.choices[..]);
        let mut targets = self
            .targets
            .as_ref()
            .map(|all| (&all.values[..], &all.draws[..], &all.policy_sizes[..], &all.policies[..]));
        let mut next_game = |index: usize| {
            let length = self.lengths[index] as usize;
            let turns = moves
                .split_off(..length)?
                .iter()
                .zip(rolls.split_off(..length)?)
                .zip(choices.split_off(..length)?);
            let mut plies = Vec::with_capacity(length);
            for ((&code, &face), &choice) in turns {
                let choice = *CHOICES.get(usize::from(choice))?;
                plies.push(Ply { played: Move::from_code(code), roll: Kind::from_face(face), choice });
            }
            let mut own = Targets::default();
            if let Some((values, draws, sizes, policies)) = &mut targets {
                let searched = plies.iter().filter(|ply| ply.choice != Choice::Random).count();
                own.values = values.split_off(..searched)?.to_vec();
                own.draws = draws.split_off(..searched)?.to_vec();
                own.policy_sizes = sizes.split_off(..searched)?.to_vec();
                own.policies = policies
                    .split_off(..own.policy_sizes.iter().map(|&size| usize::from(size)).sum::<usize>())?
                    .to_vec();
            }
            let winner = *[Some(Side::Black), None, Some(Side::White)]
                .get((i32::from(self.results[index]) + 1) as usize)?;
            Some(GameRecord {
                number: self.numbers[index],
                generation: self.generations[index],
                start: *starts.get(self.start_indices[index] as usize)?,
                plies,
                last_roll: Kind::from_face(self.last_rolls[index]),
                outcome: Outcome { winner, reason: *Reason::ALL.get(usize::from(self.reasons[index]))? },
                targets: own,
            })
        };
        (0..count)
            .map(|index| next_game(index).with_context(|| format!("its game {index} is incomplete")))
            .collect()
    }
}
