#!/usr/bin/env bash
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=4:00:00
#
# A build as plain job arrays, without submitit: a pattern for any scheduler.
#
#   TASKS=8 bash scripts/build.sbatch INPUT... -o DIR [SETTINGS]
#
# Run like that, it submits itself once for each stage. PYTHON names the interpreter, and sbatch
# reads variables such as SBATCH_PARTITION and SBATCH_ACCOUNT.
set -euo pipefail
export TASKS=${TASKS:-8}

if [[ -n ${PHRASESPACE_STAGE:-} ]]; then
    # With --merge, the tasks go through all rounds of the stage together, and finish it.
    exec "${PYTHON:-python}" -m "pipeline.$PHRASESPACE_STAGE" "$@" \
        --task "$SLURM_ARRAY_TASK_ID" --tasks "$TASKS" --merge
fi

job= cluster=
for stage in tokenise vocabulary count reweight project ngrams export; do
    job=$(PHRASESPACE_STAGE=$stage sbatch --parsable --export=ALL --job-name="$stage" \
        --array="0-$((TASKS - 1))" ${job:+"--dependency=afterok:$job"} \
        ${cluster:+"--clusters=$cluster"} "$0" "$@")
    # A job can follow only jobs of its own cluster, so the first settles it for all.
    IFS=';' read -r job cluster <<<"$job"
    echo "$stage: job $job${cluster:+ on cluster $cluster}"
done
