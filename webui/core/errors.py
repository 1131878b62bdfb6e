"""The errors that a user can act on. Each names a catalogue string, so a page shows it in the reader's language."""

from webui.core.catalogue import Language, translate


class Refusal(Exception):
    """The request cannot be carried out, and nothing was changed."""

    status = 400

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def message(self, language: Language) -> str:
        return translate(language, self.key, **self.values)

    def __str__(self) -> str:
        return self.message("en")


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    """What the caller saw has changed since."""

    status = 409


class TooLarge(Refusal):
    status = 413


class StorageFault(Refusal):
    """A file cannot be read or written as it is."""

    status = 422
