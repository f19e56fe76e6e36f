"""The names with which an exercise is written. docs/exercises.md shows how."""

from warpbook.judge.budgets import (
    Blocks,
    Budget,
    no_atomics,
    tensor_cores,
    tma_loads,
    volatile_shared,
    without,
)
from warpbook.judge.catalogue import packaged
from warpbook.judge.checking import check
from warpbook.judge.exercise import Exercise
from warpbook.judge.mistakes import Outputs, if_outputs_are, if_unwritten, if_wrong
from warpbook.judge.parts import Amount, Choice, Count, argument
from warpbook.judge.spot_check import check_emulated
from warpbook.judge.tallies import Tally
from warpbook.judge.tiers import Tier
from warpbook.judge.verdict import Mark, UnreadableError, Verdict
from warpbook.judge.worksheet import Part, Worksheet
from warpbook.judge.worksheet_text import key as plain_text
from warpbook.lessons.capstone.exercise import CapstoneExercise
from warpbook.measuring.sass import Sass

__all__ = [
    "Amount",
    "Blocks",
    "Budget",
    "CapstoneExercise",
    "Choice",
    "Count",
    "Exercise",
    "Mark",
    "Outputs",
    "Part",
    "Sass",
    "Tally",
    "Tier",
    "UnreadableError",
    "Verdict",
    "Worksheet",
    "argument",
    "check",
    "check_emulated",
    "if_outputs_are",
    "if_unwritten",
    "if_wrong",
    "no_atomics",
    "packaged",
    "plain_text",
    "tensor_cores",
    "tma_loads",
    "volatile_shared",
    "without",
]
