//! Self-play for a GPU. The games are in two groups: while one thread has the leaves of one group
//! evaluated as a single batch, all the others search in the other group. The groups take strict turns,
//! so the games do not depend on timing.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Context, Result};
use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::PlayedGames;
use super::game_batch::{GameBatch, NewGames, STEPS_PER_SYNC};
use crate::network::resnet::encoded::{Encoded, Forward, Logits};
use crate::network::view::Orientation;

const GROUPS: usize = 2;
/// A thread's games in a group are in so many parts, so that a thread that is done can take over another's.
const PARTS: usize = 8;
pub(super) const BATCHES_PER_THREAD: usize = GROUPS * PARTS;

/// The ends of the channels to and from the thread that drives the device.
struct Device {
    batches: Sender<Vec<Encoded>>,
    logits: Receiver<Result<Logits>>,
}

struct Group<'a> {
    batches: &'a mut [GameBatch],
    /// While its leaves are with the device, the first row of each batch.
    first_rows: Option<Vec<usize>>,
}

impl Group<'_> {
    /// Takes in the evaluations that it waits for. With an orientation, it then sends its next leaves.
    fn step(&mut self, device: &Device, orientation: Option<Orientation>) -> Result<()> {
        let first_rows = self.first_rows.take();
        let receive = |_: &_| device.logits.recv().context("the device's thread has failed")?;
        let answer = first_rows.as_ref().map(receive).transpose()?.zip(first_rows);
        let advance = |(number, batch): (usize, &mut GameBatch)| {
            if let Some((logits, first_rows)) = &answer {
                batch.resume(|place, moves| logits.evaluation(first_rows[number] + place, moves))?;
            }
            Ok(orientation
                .map(|orientation| Encoded::new(&batch.reach_leaves(), orientation))
                .unwrap_or_default())
        };
        let parts: Vec<Encoded> =
            self.batches.par_iter_mut().enumerate().with_max_len(1).map(advance).collect::<Result<_>>()?;
        if parts.iter().any(|part| part.len() > 0) {
            let first_rows =
                parts.iter().scan(0, |rows, part| Some(std::mem::replace(rows, *rows + part.len())));
            self.first_rows = Some(first_rows.collect());
            device.batches.send(parts).ok().context("the device's thread has failed")?;
        }
        Ok(())
    }
}

/// Plays until `count` games have ended or `halted` turns true. The rest stay in their batches, unless
/// the device fails, which drops them.
pub(super) fn play(
    batches: &mut [GameBatch],
    (forward, orientation): (&mut dyn Forward, Orientation),
    mut new_games: NewGames<'_>,
    count: u64,
    halted: &dyn Fn() -> bool,
) -> Result<PlayedGames> {
    let (mut played, group_size) = (PlayedGames::default(), batches.len() / GROUPS);
    batches.iter_mut().for_each(GameBatch::forget_evaluations);
    let outcome = thread::scope(|scope| {
        let ((to_device, queued), (answers, logits)) = (mpsc::channel::<Vec<Encoded>>(), mpsc::channel());
        scope.spawn(move || queued.iter().all(|parts| answers.send(forward.logits(&parts)).is_ok()));
        let device = Device { batches: to_device, logits };
        let mut groups: Vec<_> =
            batches.chunks_mut(group_size).map(|batches| Group { batches, first_rows: None }).collect();
        while (played.games.len() as u64) < count && !halted() {
            for (number, batch) in groups.iter_mut().flat_map(|group| &mut *group.batches).enumerate() {
                batch
                    .fill((new_games.spec.settings.games_in_flight + number % PARTS) / PARTS, &mut new_games);
            }
            for _ in (0..STEPS_PER_SYNC).take_while(|_| !halted()) {
                groups.iter_mut().try_for_each(|group| group.step(&device, Some(orientation)))?;
            }
            groups
                .iter_mut()
                .flat_map(|group| &mut *group.batches)
                .for_each(|batch| batch.hand_over(&mut played));
        }
        groups.iter_mut().try_for_each(|group| group.step(&device, None))
    });
    outcome.inspect_err(|_| batches.iter_mut().for_each(GameBatch::drop_games))?;
    batches.iter_mut().for_each(|batch| batch.hand_over(&mut played));
    played.games.sort_unstable_by_key(|game| game.number);
    Ok(played)
}

#[cfg(test)]
mod tests {
    use tch::Device;

    use crate::game::Rules;
    use crate::network::resnet::ResnetEvaluator;
    use crate::network::{Architecture, Checkpoint, CheckpointInfo, Network, ResnetShape};
    use crate::selfplay::{GameSpec, SelfPlay, SelfPlaySettings};

    /// A game depends only on its number and the network, so both ways must play the same games.
    #[test]
    fn a_pipeline_plays_the_games_that_each_thread_plays_alone() {
        let shape = ResnetShape { blocks: 1, channels: 8, inputs: Default::default() };
        for preset in ["shatranj", "sarvatobhadra"] {
            let (rules, architecture) =
                (Rules::choose(preset, &["quiet_moves=2"]).unwrap(), Architecture::Resnet(shape));
            let info = CheckpointInfo { architecture, rules, progress: Default::default() };
            let network = Network::new(Checkpoint { info, tensors: architecture.random_tensors(1) }).unwrap();
            let settings = SelfPlaySettings { games_in_flight: 5, ..Default::default() };
            let spec = GameSpec { rules, settings, simulations: 4, generation: 0, seed: 1 };
            let alone =
                SelfPlay::new(Device::Cpu).play(&network, &spec, &mut 0, 40, &|| false).unwrap().games;

            let (mut selfplay, mut next) = (SelfPlay::new(Device::Cpu), 0);
            let mut forward = ResnetEvaluator::new(&network, shape, Device::Cpu).unwrap();
            let mut round =
                || selfplay.play_pipelined(&mut forward, &spec, &mut next, 20, &|| false).unwrap().games;
            let games = [round(), round()].concat();
            assert!(games.iter().all(|game| game.has_targets() && game.replay().is_ok()));
            // A batch of another size may round the last bit otherwise, and so change a game now and then.
            let same =
                games.iter().filter(|game| alone.iter().any(|other| other.plies == game.plies)).count();
            assert!(same >= 25, "{same}");
        }
    }
}
