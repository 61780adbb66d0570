"""The verdict's questions. Each gives one sentence for every fault that it finds."""
