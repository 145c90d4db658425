//! `chaturanga::random` in version 0.1.0, as `scripts/release_api.py` lists it.

use chaturanga::random::Random;
use rand_xoshiro::Xoshiro256PlusPlus;

fn random_alias(it: Random) -> Xoshiro256PlusPlus { it }
fn stream(seed: u64, number: u64) -> Random { chaturanga::random::stream(seed, number) }
