"""Background work. The job table is the truth; a message only carries a job's id."""
