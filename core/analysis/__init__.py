"""One object for each question, used by the API, the commands and the screens alike."""
