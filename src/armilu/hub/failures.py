"""Say in one line why the Hugging Face Hub refused something. Its client puts the cause on a later line."""

from armilu.errors import reason

_MAX_CHARACTERS = 400


def hub_cause(error: BaseException) -> str:
    """Describe an error of the Hub's client, or of a library that passed one on, with the Hub's own message."""
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

    if str(error).startswith("Invalid metadata"):
        fields = "; ".join(line.removeprefix("- ") for line in str(error).splitlines()[1:])
        return f"correct the header of README.md, which the Hub refused: {fields}"[:_MAX_CHARACTERS]
    refusal = next((found for found in (error, error.__cause__) if isinstance(found, HfHubHTTPError)), None)
    if refusal is None:
        return reason(error)
    if isinstance(refusal, GatedRepoError):
        return "it is gated: accept its terms on its page, and log in with `hf auth login`"
    status, message = refusal.response.status_code, " ".join((refusal.server_message or "").split())
    answer = "the Hub answered 402: this needs a paid plan" if status == 402 else f"the Hub answered {status}"
    return f"{answer}: {message}"[:_MAX_CHARACTERS] if message else answer


def status_of(error: BaseException) -> int | None:
    """Return the HTTP status behind an error of the Hub's client, if it has one."""
    return getattr(getattr(error, "response", None), "status_code", None)
