//! The speed of self-play.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::measure::{Report, in_turns, random_game, rate};
use super::scaling;
use super::stand_in::StandIn;
use crate::network::resnet::ResnetEvaluator;
use crate::network::{Network, ResnetShape};
use crate::selfplay::{GameSpec, SelfPlay, SelfPlaySettings};

const SELFPLAY_SIMULATIONS: u32 = 64;
/// The games of each thread. On a CPU only the first is measured.
const GAMES_IN_FLIGHT: [usize; 2] = [64, 256];

/// Playouts a second in whole generations, so that waiting for a generation's last game counts.
pub(super) fn speed(network: &Network, threads: usize, time: Duration) -> Result<f64> {
    let spec = spec(network);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (mut selfplay, games) =
        (SelfPlay::new(tch::Device::Cpu), spec.settings.games.max(8 * threads as u64));
    let (started, mut playouts) = (Instant::now(), 0);
    while started.elapsed() < time {
        playouts += pool.install(|| selfplay.play(network, &spec, &mut 0, games, &|| false))?.playouts;
    }
    Ok(playouts as f64 / started.elapsed().as_secs_f64())
}

/// The positions a second that self-play can send to a GPU and take back, if the GPU is never the limit.
pub(super) fn feeding_speeds(
    network: &Network,
    time: Duration,
    threads: usize,
    report: Report<'_>,
) -> Result<()> {
    let spec = spec_with(network, GAMES_IN_FLIGHT[1]);
    let by_threads = [(); 2].map(|()| Mutex::new((SelfPlay::new(tch::Device::Cpu), 0)));
    let rate_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (selfplay, next_game) =
            &mut *by_threads[usize::from(threads > 1)].lock().unwrap_or_else(PoisonError::into_inner);
        let (is_first, mut stand_in) = (*next_game == 0, StandIn::new());
        let mut play = |time| {
            let started = Instant::now();
            let halted = || started.elapsed() >= time;
            let played =
                pool.install(|| selfplay.play_pipelined(&mut stand_in, &spec, next_game, u64::MAX, &halted))?;
            Ok(played.batched_leaves as f64 / started.elapsed().as_secs_f64())
        };
        // The trees take their memory during their first few searches.
        if is_first {
            play(4 * time)?;
        }
        play(time)
    };
    scaling("stand-in GPU positions", threads, |threads| on_cores(threads, || rate_on(threads)), report)
}

/// Keeps some work and the threads that it starts on so many cores, where the system can. The thread that
/// drives the device would otherwise have a core for free.
fn on_cores<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    let confined = || {
        #[cfg(target_os = "linux")]
        // SAFETY: zeros are an empty set, and both calls get its true size.
        unsafe {
            let (mut cores, size) = (std::mem::zeroed::<libc::cpu_set_t>(), size_of::<libc::cpu_set_t>());
            libc::sched_getaffinity(0, size, &mut cores);
            let allowed: Vec<usize> = (0..8 * size).filter(|&core| libc::CPU_ISSET(core, &cores)).collect();
            allowed.into_iter().skip(count).for_each(|core| libc::CPU_CLR(core, &mut cores));
            libc::sched_setaffinity(0, size, &cores);
        }
        work()
    };
    std::thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Batched self-play beside libtorch's bare forward pass, by threads and batch size.
pub(super) fn batch_speeds(
    network: &Network,
    shape: ResnetShape,
    time: Duration,
    threads: usize,
    report: Report<'_>,
) -> Result<()> {
    let sizes = &GAMES_IN_FLIGHT[..if network.torch_device()? == tch::Device::Cpu { 1 } else { 2 }];
    for threads in [1, threads].into_iter().take(threads.min(2)) {
        for &size in sizes {
            let (bare, playing) = bare_and_playing(network, shape, time, (threads, size))?;
            report(&format!("bare forward positions/s, {threads} x {size}"), bare)?;
            report(&format!("self-play positions/s, {threads} x {size}"), playing)?;
            report(&format!("self-play to bare forward, {threads} x {size}"), playing / bare)?;
        }
    }
    Ok(())
}

/// Both count only the positions that the network evaluates, in batches of one size. On a CPU each
/// thread has its own, and a GPU gets those of all threads as one.
fn bare_and_playing(
    network: &Network,
    shape: ResnetShape,
    time: Duration,
    (threads, size): (usize, usize),
) -> Result<(f64, f64)> {
    let (spec, device) = (spec_with(network, size), network.torch_device()?);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let (game, is_cpu) = (random_game(spec.rules, 0), device == tch::Device::Cpu);
    let size = if is_cpu { size } else { size * threads };
    let positions: Vec<_> =
        game.turns().iter().cycle().take(size).map(|turn| (turn.before, turn.before.legal_moves())).collect();
    let queries: Vec<_> = positions.iter().map(|(position, moves)| (position, moves.as_slice())).collect();
    let bare_rate = || -> Result<f64> {
        let forward = ResnetEvaluator::new(network, shape, device)?.bare_forward(&queries)?;
        forward()?;
        Ok(rate(time, || forward().map_or(1, |_| size as u64)))
    };
    let bare = || if is_cpu { pool.broadcast(|_| bare_rate()).into_iter().sum() } else { bare_rate() };
    let (mut selfplay, mut next_game) = (SelfPlay::new(device), 0);
    let play = || {
        let started = Instant::now();
        let halted = || started.elapsed() >= time;
        let played = pool.install(|| selfplay.play(network, &spec, &mut next_game, u64::MAX, &halted))?;
        Ok(played.batched_leaves as f64 / started.elapsed().as_secs_f64())
    };
    in_turns(bare, play)
}

fn spec_with(network: &Network, games_in_flight: usize) -> GameSpec {
    let spec = spec(network);
    GameSpec { settings: SelfPlaySettings { games_in_flight, ..spec.settings }, ..spec }
}

fn spec(network: &Network) -> GameSpec {
    GameSpec {
        rules: network.info().rules,
        settings: SelfPlaySettings::default(),
        simulations: SELFPLAY_SIMULATIONS,
        generation: 0,
        seed: 1,
    }
}
