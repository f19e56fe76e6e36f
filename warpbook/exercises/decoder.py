"""The decoder block's judge."""

from warpbook.lessons.decoder.exercise import DecoderExercise, is_recorded, judge

__all__ = ["DecoderExercise", "is_recorded", "judge"]
