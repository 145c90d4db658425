#!/bin/bash
# One run across a Slurm cluster, as a job array: task 0 is the trainer and the others are workers.
#
#   sbatch --array=0-16 scripts/slurm/train.sbatch RUN_FOLDER [flags of `chaturanga train`]
#
# RUN_FOLDER must be on a file system that every node mounts. CHATURANGA names the program if it is
# not on the PATH. Flags to sbatch override the lines below. docs/scaling.md has more.
#
#SBATCH --job-name=chaturanga
#SBATCH --array=0-4
#SBATCH --cpus-per-task=4
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@90

set -u

readonly program=${CHATURANGA:-chaturanga}
readonly run=${1:?usage: sbatch train.sbatch RUN_FOLDER [flags of chaturanga train]}
shift
readonly task=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch, as a job array}
readonly job=${SLURM_ARRAY_JOB_ID}_$task
readonly threads=${SLURM_CPUS_PER_TASK:-1}
# A task that is killed more often than this, for its memory perhaps, is given up.
readonly most_restarts=${CHATURANGA_RESTARTS:-100}

# On preemption or scancel, Slurm sends SIGTERM to the program too, which saves and stops; a second
# SIGTERM would end it at once. This shell only has to outlive it, and Slurm does any requeueing.
ended_by_slurm=false
trap 'ended_by_slurm=true' TERM
# The time limit is near. Slurm would not requeue the task after it, so it stops now.
out_of_time=false
trap 'out_of_time=true; kill -TERM "$child"' USR1

if ((task == 0)); then
    "$program" train --run "$run" --threads "$threads" "$@" &
else
    "$program" selfplay --run "$run" --threads "$threads" --name "$SLURMD_NODENAME-$task" --wait 24h &
fi
child=$!

# A trapped signal ends a wait early.
while kill -0 "$child" 2>/dev/null; do
    wait "$child"
done
wait "$child"
status=$?

if $ended_by_slurm; then
    exit "$status"
fi
if $out_of_time || { ((status > 128)) && ((${SLURM_RESTART_COUNT:-0} < most_restarts)); }; then
    echo "requeueing $job" >&2
    exec scontrol requeue "$job"
fi
if ((task == 0)); then
    # Workers that are running see a finished run by themselves. After an error they would not.
    if ((status == 0)); then
        scancel --state=PENDING "$SLURM_ARRAY_JOB_ID"
    else
        scancel "$SLURM_ARRAY_JOB_ID"
    fi
fi
exit "$status"
