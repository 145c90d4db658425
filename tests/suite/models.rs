//! The models that are built in.

use std::sync::atomic::AtomicBool;

use chaturanga::arena::{Baseline, quick_match};
use chaturanga::game::Rules;
use chaturanga::network::Network;

#[test]
fn each_preset_has_a_model_of_its_own_rules_that_beats_random_moves() {
    for (preset, rules) in Rules::presets() {
        let network = Network::shipped(rules).unwrap();
        assert_eq!(network.info().rules, *rules);
        let tally = quick_match(&network, Baseline::Random, *rules, 15, 50, 1, &AtomicBool::new(false));
        let least = if rules.has_dice() { 0.6 } else { 0.95 };
        assert!(tally.unwrap().unwrap().score() >= least, "{preset}");
    }
}
