"""One job, as numbered cases that any number of processes, shards or machines can share."""
