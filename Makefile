# Every target does the set-up that it needs. Pass flags to the trainer with ARGS="--rules shatranj".

RUN ?= data/runs/default

.PHONY: train build build-tests test test-python test-slurm test-tables gpu-bundle bench bench-python tuning test-tuning env setup

train: build
	target/release/chaturanga train --run $(RUN) $(ARGS)

build: setup
	cargo build --release --locked

# The release profile and build folder, because any other would build HDF5 again. Our own crate gets overflow checks,
# debug assertions and `tuning`, so its programs go to a folder of their own.
CHECKED = CARGO_BUILD_BUILD_DIR=target cargo test --release --locked --features tuning --target-dir target/checked \
    $(foreach check,overflow-checks debug-assertions,--config profile.release.package.chaturanga.$(check)=true)

build-tests:
	scripts/setup.sh --tests
	$(CHECKED) --no-run

test: build-tests
	tests/setup/run.sh
	$(CHECKED)

test-python: build
	python/check.sh

# Needs Debian's slurmctld, slurmd, slurm-client and munge; it starts a private cluster.
test-slurm: build
	tests/slurm/run.sh

# Every entry of nine sets of endgame tables against its successors. `make test` checks a sample.
test-tables: setup
	$(CHECKED) --lib tables::tests -- --ignored

# The programs and the script `check`, for a machine that has PyTorch but no Rust. Name its version: TORCH=2.11.
gpu-bundle:
	scripts/bundle/build.sh

# Our speed beside Fairy-Stockfish's, which must be installed.
bench: build
	scripts/measure/compare-speed.sh

# The python3 on the PATH must have the package and PyTorch.
bench-python: setup
	cargo build --release --locked -p chaturanga-python --features reuse-hdf5 --example time-evaluate
	python3 python/bench/figures.py target/release/examples/time-evaluate

# chaturanga-eval with the search's constants as options, for `tune`. It needs neither libtorch nor HDF5.
TUNING = --release --locked --no-default-features --features tuning --target-dir target/tuning

tuning:
	cargo build $(TUNING) --bin chaturanga-eval

test-tuning:
	cargo test $(TUNING) --test tuning

# The variables that `cargo install` needs: eval "$(make -s env)"
env:
	@scripts/setup.sh --print

setup:
	scripts/setup.sh
