"""Messages of `core` without the parts that only help at a command line."""

import re

OPTION = re.compile(r"(?<!\S)--([a-z][a-z-]*[a-z])\b(?: (\w+)=)?")
_COMMAND = re.compile(r"`pathlens \w")
_SERVER_FOLDER = re.compile(
    r"(?<!\S)(/|\w:\\).*?(pathlens-uploads.\w+.files.|pathlens-scratch\S*[/\\])"
)
_MISSING_ID = re.compile(r"\bno (saved run|dataset) '[0-9a-f]{8}'\.( It may have been deleted\.)?")
_CLAUSE_END = re.compile(r"(?<=[.;]) ")


def for_screen(message: object) -> str:
    """A message without ids, the server's folders, or clauses that name a command or an option."""
    whole = re.sub(r"^--[\w-]+: | \(--[\w-]+\)", "", _SERVER_FOLDER.sub("", str(message)))
    whole = _MISSING_ID.sub(r"no such \1. It may have been deleted.", whole)
    clauses = _CLAUSE_END.split(whole)
    kept = [one for one in clauses if not (OPTION.search(one) or _COMMAND.search(one))]
    plain = " ".join(kept) or OPTION.sub(r"The \1", whole)
    return re.sub(r";( (?=[A-Z])|$)", r".\1", plain)
