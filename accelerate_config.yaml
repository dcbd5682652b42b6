# Needs no editing: `--num_processes N` picks the number of GPUs. With no GPU, the N processes run on the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_processes: 1
num_machines: 1
machine_rank: 0
gpu_ids: all
# The trainer falls back to fp32 where the hardware has no bf16.
mixed_precision: bf16
use_cpu: false
