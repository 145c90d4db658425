//! Figures of the training step, for `bench`.

use std::time::{Duration, Instant};

use anyhow::Result;
use tch::Device;

use super::config::settings::{Backend, Settings, Training, ValueTarget};
use super::data::window::Window;
use super::model::{Learner, LossTotals, TrainingLoop, differences_from_cpu};
use crate::arena::bench::{Report, scaling};
use crate::network::{Architecture, Checkpoint, Network};
use crate::selfplay::{GameSpec, SelfPlay, SelfPlaySettings};
use crate::support::random;

const GAMES: u64 = 64;
/// The positions on which a device is compared with the CPU.
const COMPARED_POSITIONS: usize = 32;

/// Measures the training step for about `time` at once. For a residual network it also gives how far its
/// outputs and gradients on its device are from those on the CPU.
pub fn step_figures(network: &Network, time: Duration, threads: usize, report: Report<'_>) -> Result<()> {
    let (info, window) = (*network.info(), window_of_games(network)?);
    let (device, batch) = match info.architecture {
        Architecture::Sparse(_) => (Device::Cpu, 2048.max(256 * threads)),
        Architecture::Resnet(shape) => {
            let device = network.torch_device()?;
            let examples =
                window.draw(COMPARED_POSITIONS, &mut random::stream(0, 0)).examples(0..COMPARED_POSITIONS);
            for (precision, [outputs, gradients]) in differences_from_cpu(network, shape, device, &examples)?
            {
                report(&format!("{precision} precision, outputs' error %"), 100.0 * outputs)?;
                report(&format!("{precision} precision, gradients' error %"), 100.0 * gradients)?;
            }
            (device, if device == Device::Cpu { 128 } else { 2048 })
        }
    };
    let training = Training { batch, ..Settings::default().training };
    let start = Checkpoint { info, tensors: network.tensors().clone() };
    let rate_on = |threads: usize| {
        let pool = &rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (mut learner, mut totals) = (Learner::new(&start, device, Backend::Auto)?, LossTotals::default());
        let steps = TrainingLoop {
            training: &training,
            seed: 0,
            learning_rate: 1e-5,
            value_target: ValueTarget::PLAIN,
            window: &window,
            pool,
            pause_after: time / 2,
        };
        // The first step takes the memory, and on a GPU picks the kernels.
        steps.run(&mut learner, &mut (batch as f64), &mut LossTotals::default(), &|| false)?;
        let started = Instant::now();
        steps.run(&mut learner, &mut 1e15, &mut totals, &|| false)?;
        Ok((totals.steps as usize * batch) as f64 / started.elapsed().as_secs_f64())
    };
    scaling("training samples", if device == Device::Cpu { threads } else { 1 }, rate_on, report)
}

/// Quick games of the shipped model, under the network's rules.
fn window_of_games(network: &Network) -> Result<Window> {
    let rules = network.info().rules;
    let spec =
        GameSpec { rules, settings: SelfPlaySettings::default(), simulations: 4, generation: 0, seed: 1 };
    let played =
        SelfPlay::new(Device::Cpu).play(&Network::shipped(&rules)?, &spec, &mut 0, GAMES, &|| false)?;
    let mut window = Window::new(rules, [0.9, 0.4]);
    window.add_games(&played.games)?;
    Ok(window)
}
