"""From a recording to transcripts that suit a model's domain. Most modules here need the `speech` extra."""

#: The recogniser that is used unless another is named.
DEFAULT_RECOGNISER = "openai/whisper-base"
#: Whisper's samples a second, and the longest recording of one turn.
RATE, MAX_SECONDS = 16_000, 180
